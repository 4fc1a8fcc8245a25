package dev.penstock.internal.front;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A future that refuses to block a thread that it needs in order to complete. */
public class Stage<T extends @Nullable Object> extends CompletableFuture<T> {
  /** Whoever completes stages, and knows which threads that takes. */
  public interface Owner {
    boolean needsThisThread();

    default void requireBlockable() {
      if (needsThisThread()) {
        throw new IllegalStateException(
            "Waiting here would deadlock: this network thread or callback has to complete the stage."
                + " Chain with thenCompose, or wait on another thread.");
      }
    }
  }

  private final Owner owner;

  public Stage(Owner owner) {
    this.owner = owner;
  }

  @Override
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return new Stage<>(owner);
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
      owner.requireBlockable();
    }
  }

  /** A failure as something to throw: itself where Java allows. An Error is thrown from here. */
  public static RuntimeException unchecked(Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    return failure instanceof RuntimeException unchecked
        ? unchecked
        : new CompletionException(failure);
  }

  /** A failure without the wrapper that a dependent stage puts around it. */
  public static @Nullable Throwable unwrap(@Nullable Throwable thrown) {
    return thrown instanceof CompletionException && thrown.getCause() != null
        ? thrown.getCause()
        : thrown;
  }
}
