package dev.penstock.internal.protocol;

import dev.penstock.internal.common.Failures;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.sql.CommandTag;
import dev.penstock.internal.sql.Sql;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A simple Query: any number of statements, results in text, and a ReadyForQuery of its own. */
final class ScriptExchange extends Exchange {
  private final boolean joinsSegment;
  private final BooleanSupplier isOldest;
  private @Nullable Columns columns;
  private boolean answered;
  private boolean committed;

  /** It waits while an error before it could make the server ignore it, ReadyForQuery and all. */
  ScriptExchange(Request request, Sql sql, boolean joinsSegment, BooleanSupplier isOldest) {
    super(request, sql);
    this.joinsSegment = joinsSegment;
    this.isOldest = isOldest;
  }

  @Override
  boolean write(WireBuffer out) {
    if (!joinsSegment || isOldest.getAsBoolean()) {
      Frontend.query(out, request.sql());
      synced = true;
    }
    return synced;
  }

  @Override
  boolean isAnswered() {
    return answered;
  }

  @Override
  boolean mustAvoidTypeLookup() {
    return joinsSegment;
  }

  @Override
  boolean mayBringNewTypes() {
    return true;
  }

  @Override
  boolean mayHaveLeftWork(Map<Character, String> error) {
    // An error has a position in the text only if it was found before the statement began to run.
    boolean hasRun = answered || !error.containsKey('P');
    return committed || (hasRun && super.mayHaveLeftWork(error));
  }

  @Override
  void onColumns(Columns described) {
    columns = described;
    request.onColumns(described);
  }

  @Override
  boolean onRow(MessageReader in) {
    return deliverRow(columns, in);
  }

  @Override
  void onCommandComplete(CommandTag tag) {
    answered = true;
    committed |= tag.text().equals("COMMIT") || tag.text().equals("PREPARE TRANSACTION");
    columns = null;
    request.onCommandComplete(tag);
  }

  @Override
  void onCopy(boolean fromClient, WireBuffer out) {
    if (!fromClient) {
      // The rest of the script is already with the server, which will run and commit it.
      String message = "COPY to the client cannot run in a script. " + USE_COPY;
      fail(Failures.uncertain(Failures.NOT_SUPPORTED, message, request.sql(), null));
    }
    super.onCopy(fromClient, out);
  }
}
