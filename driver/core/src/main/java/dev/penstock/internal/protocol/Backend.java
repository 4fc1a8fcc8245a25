package dev.penstock.internal.protocol;

import dev.penstock.internal.wire.MessageReader;
import org.jspecify.annotations.Nullable;

/** What the client knows of the server process at the other end. */
public final class Backend {
  final StatementCache statements;
  private byte @Nullable [] cancelKey;
  private char transactionStatus = 'I';
  private boolean isoDates = true;
  private boolean hasSqlPrepared;
  private byte[] lastTagBytes = {};
  private CommandTag lastTag = CommandTag.EMPTY;

  Backend(int statementCacheSize) {
    statements = new StatementCache(statementCacheSize);
  }

  /** What a CancelRequest must quote, if the server gave it. */
  public byte @Nullable [] cancelKey() {
    return cancelKey;
  }

  /** Whether the last ReadyForQuery was inside a transaction block, failed or not. */
  public boolean inTransaction() {
    return transactionStatus != 'I';
  }

  /** Whether statements made by SQL's own PREPARE may exist. */
  public boolean hasSqlPrepared() {
    return hasSqlPrepared;
  }

  boolean hasIsoDates() {
    return isoDates;
  }

  void onKeyData(MessageReader in) {
    cancelKey = in.rest();
  }

  void onReadyForQuery(MessageReader in) {
    transactionStatus = (char) in.int8();
  }

  void onParameterStatus(MessageReader in) {
    String name = in.cstring();
    String value = in.cstring();
    if (name.equals("DateStyle")) {
      isoDates = value.startsWith("ISO");
    } else if (name.equals("client_encoding") && !value.equals("UTF8")) {
      throw Failures.of(
          Failures.CONNECTION_LOST,
          "client_encoding was changed to %s, so the connection was closed. Leave it at UTF8."
              .formatted(value));
    }
  }

  /** Reads a CommandComplete. The usual repeat of the last tag makes no garbage. */
  CommandTag onCommandComplete(MessageReader in) {
    if (!in.restEquals(lastTagBytes)) {
      lastTag = new CommandTag(in.peekCstring());
      lastTagBytes = in.rest();
    }
    switch (lastTag.text()) {
      case "PREPARE" -> hasSqlPrepared = true;
      case "DEALLOCATE ALL", "DISCARD ALL" -> {
        hasSqlPrepared = false;
        statements.evictConfirmed();
      }
      default -> {}
    }
    return lastTag;
  }
}
