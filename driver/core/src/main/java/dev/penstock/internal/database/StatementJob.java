package dev.penstock.internal.database;

import dev.penstock.internal.codec.Parameters;
import dev.penstock.internal.pool.Use;
import dev.penstock.internal.protocol.CommandTag;
import dev.penstock.internal.protocol.StatementKind;
import org.jspecify.annotations.Nullable;

/** One statement. Subclasses say what becomes of its rows. */
abstract class StatementJob<T extends @Nullable Object> extends Job<T> {
  private final Parameters parameters;
  private final boolean isQuery;
  private CommandTag tag = CommandTag.EMPTY;

  StatementJob(Engine engine, Sql sql) {
    super(engine, sql.text());
    parameters = sql.parameters();
    isQuery = StatementKind.of(sql.text()) == StatementKind.QUERY;
  }

  /**
   * Anything but a query may be slow or leave state behind, so it gets a connection that is reset.
   */
  @Override
  Use use() {
    return isQuery ? Use.SHARED : Use.SCRIPT;
  }

  /** What follows it must be prepared again. */
  @Override
  boolean isBarrier() {
    return !isQuery && Sql.mayChangeSchema(sql());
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

  @Override
  public final void onSuccess() {
    if (!isQuery) {
      noteSchemaChange();
    }
    super.onSuccess();
  }
}
