package dev.penstock.internal.database;

import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.pool.Use;
import dev.penstock.internal.protocol.CommandTag;
import dev.penstock.internal.sql.Effect;
import org.jspecify.annotations.Nullable;

/** One statement. Subclasses say what becomes of its rows. */
abstract class StatementJob<T extends @Nullable Object> extends Job<T> {
  private final Parameters parameters;

  private CommandTag tag = CommandTag.EMPTY;

  StatementJob(Engine engine, BoundSql sql) {
    super(engine, sql.scanned());
    parameters = sql.parameters();
  }

  /**
   * Anything but a query may be slow. That, and what leaves state, gets a connection that is reset.
   */
  @Override
  Use use() {
    return scanned().isQuery() && !scanned().has(Effect.LEAVES_STATE) ? Use.SHARED : Use.SCRIPT;
  }

  @Override
  final long size() {
    return parameters.size();
  }

  @Override
  public final Parameters parameters(int execution) {
    return parameters;
  }

  @Override
  public final void onCommandComplete(CommandTag completed) {
    tag = completed;
    if (observation != null) {
      observation.setRows(completed.getCount()); // in place of a stream's running count
    }
  }

  final CommandTag tag() {
    return tag;
  }
}
