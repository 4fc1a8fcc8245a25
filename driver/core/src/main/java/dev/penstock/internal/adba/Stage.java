package dev.penstock.internal.adba;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A session's future. It refuses to block the thread that has to complete it. */
final class Stage<T extends @Nullable Object> extends CompletableFuture<T> {
  private final SessionCore session;

  Stage(SessionCore session) {
    this.session = session;
  }

  @Override
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return new Stage<>(session);
  }

  @Override
  public T join() {
    refuseToDeadlock();
    return super.join();
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    refuseToDeadlock();
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    refuseToDeadlock();
    return super.get(timeout, unit);
  }

  private void refuseToDeadlock() {
    if (!isDone()) {
      session.requireBlockable();
    }
  }
}
