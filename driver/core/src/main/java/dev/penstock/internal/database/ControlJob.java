package dev.penstock.internal.database;

import dev.penstock.internal.pool.Use;
import dev.penstock.internal.protocol.CommandTag;
import org.jspecify.annotations.Nullable;

/** A statement of the driver's own. Its future completes on the network thread, with its tag. */
class ControlJob extends Job<CommandTag> {
  private final Form form;
  private final Scope scope;
  private CommandTag tag = CommandTag.EMPTY;

  ControlJob(Engine engine, String sql, Form form, Scope scope) {
    super(engine, sql);
    this.form = form;
    this.scope = scope;
  }

  ControlJob(Engine engine, String sql) {
    this(engine, sql, Form.SCRIPT, Scope.ALONE);
  }

  @Override
  Use use() {
    return Use.SCRIPT;
  }

  @Override
  public Form form() {
    return form;
  }

  @Override
  public Scope scope() {
    return scope;
  }

  @Override
  public void onCommandComplete(CommandTag completed) {
    tag = completed;
  }

  @Override
  CommandTag value() {
    return tag;
  }

  @Override
  void deliver(@Nullable CommandTag value, @Nullable Throwable failure) {
    if (failure == null) {
      result.complete(tag);
    } else {
      result.completeExceptionally(failure);
    }
  }
}
