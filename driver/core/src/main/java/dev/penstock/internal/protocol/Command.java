package dev.penstock.internal.protocol;

import java.util.concurrent.CompletableFuture;

/** SQL of the driver's own, whose rows nobody reads. */
public record Command(
    String sql, Form form, Scope scope, int timeoutMillis, CompletableFuture<Boolean> done)
    implements Request {

  public static Command of(String sql, Form form, Scope scope) {
    return new Command(sql, form, scope, 0, new CompletableFuture<>());
  }

  @Override
  public void onOverdue() {
    onFailure(Failures.uncertain(Failures.OUTCOME_UNKNOWN, "The server is silent.", sql, null));
  }

  @Override
  public void onSuccess() {
    done.complete(true);
  }

  @Override
  public void onFailure(RuntimeException failure) {
    done.completeExceptionally(failure);
  }
}
