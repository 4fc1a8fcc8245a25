package dev.penstock.r2dbc;

import dev.penstock.internal.engine.RowView;
import dev.penstock.internal.engine.Sink;
import dev.penstock.internal.mapping.Columns;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The answer to a statement of the driver's own. */
final class Answer implements Sink {
  final CompletableFuture<Answer> done = new CompletableFuture<>();
  private @Nullable RowView row;

  /** A value of its only row. */
  String text(int column) {
    return Objects.requireNonNull(Objects.requireNonNull(row).get(column, String.class));
  }

  @Override
  public void row(Columns columns, byte[] data, int at, int end) {
    row = new RowView(columns, data, at, 1, "");
  }

  @Override
  public void end(@Nullable Throwable failure) {
    if (failure == null) {
      done.complete(this);
    } else {
      done.completeExceptionally(failure);
    }
  }
}
