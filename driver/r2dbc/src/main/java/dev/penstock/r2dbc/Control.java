package dev.penstock.r2dbc;

import dev.penstock.internal.database.LeasedJob;
import dev.penstock.internal.database.RowView;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.protocol.CommandTag;
import dev.penstock.internal.protocol.Request.Scope;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A statement of the driver's own, and its answer. */
final class Control extends LeasedJob {
  final CompletableFuture<Control> answered = new CompletableFuture<>();
  private final Transactions transactions;
  private final Scope scope;
  private CommandTag tag = CommandTag.EMPTY;
  private @Nullable RowView row;

  Control(Session session, String sql, Scope scope) {
    super(session.lease, sql, 0);
    this.transactions = session.transactions;
    this.scope = scope;
  }

  CommandTag tag() {
    return tag;
  }

  /** A value of its only row. */
  String text(int column) {
    return Objects.requireNonNull(Objects.requireNonNull(row).get(column, String.class));
  }

  @Override
  public Scope scope() {
    return scope;
  }

  @Override
  public void onRow(Columns columns, byte[] data, int at, int end) {
    row = new RowView(columns, data, at, 1, sql());
  }

  @Override
  public void onCommandComplete(CommandTag completed) {
    tag = completed;
    transactions.onTag(completed);
  }

  @Override
  protected void onEnd(@Nullable Throwable failure) {
    if (failure != null) {
      transactions.refresh();
      transactions.onFailure(failure);
      answered.completeExceptionally(failure);
      return;
    } else if (scope == Scope.BEGIN) {
      transactions.setOpen(true); // it is answered before any ReadyForQuery says so
    } else {
      transactions.refresh();
    }
    answered.complete(this);
  }
}
