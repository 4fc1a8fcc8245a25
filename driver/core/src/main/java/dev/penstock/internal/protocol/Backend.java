package dev.penstock.internal.protocol;

import dev.penstock.internal.wire.MessageReader;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the client knows of the server process at the other end. */
public final class Backend {
  /** A prepared statement keeps its literals as these settings read them. */
  private static final Set<String> SHAPE_LITERALS =
      Set.of("TimeZone", "DateStyle", "IntervalStyle", "standard_conforming_strings");

  private static final Pattern SESSION_NAMES =
      Pattern.compile("(?i)\\b(temp|temporary|pg_temp|search_path|schema|role|authorization)\\b");

  final StatementCache statements;
  private byte @Nullable [] cancelKey;
  private char transactionStatus = 'I';
  private boolean isoDates = true;
  private boolean hasSqlPrepared;
  private boolean rolledBack;
  private long transactionEnds;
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

  /** Grows with each commit, and with each rollback that a BEGIN follows in the same request. */
  public long transactionEnds() {
    return transactionEnds;
  }

  /** Whether statements made by SQL's own PREPARE may exist. */
  public boolean hasSqlPrepared() {
    return hasSqlPrepared;
  }

  /** Drops the cached statements that the next borrower might find to mean something else. */
  public void forgetSessionStatements() {
    statements.evictSessionBound();
  }

  /** SQL other than a plain query is being sent. */
  void onUtility(String sql) {
    if (SESSION_NAMES.matcher(sql).find()) {
      statements.onSessionNames();
    }
  }

  boolean hasIsoDates() {
    return isoDates;
  }

  void onKeyData(MessageReader in) {
    cancelKey = in.rest();
  }

  void onReadyForQuery(MessageReader in) {
    transactionStatus = (char) in.int8();
    rolledBack = false;
  }

  void onParameterStatus(MessageReader in) {
    String name = in.cstring();
    String value = in.cstring();
    if (SHAPE_LITERALS.contains(name)) {
      statements.evictAll();
    }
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
      case "COMMIT", "PREPARE TRANSACTION" -> transactionEnds++;
      case "ROLLBACK" -> rolledBack = true;
      case "BEGIN", "START TRANSACTION" -> transactionEnds += rolledBack ? 1 : 0;
      case "PREPARE", "DO" -> hasSqlPrepared = true;
      case "DEALLOCATE ALL", "DISCARD ALL" -> {
        hasSqlPrepared = false;
        statements.evictConfirmed();
      }
      default -> {}
    }
    return lastTag;
  }
}
