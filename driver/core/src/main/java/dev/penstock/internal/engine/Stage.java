package dev.penstock.internal.engine;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A future that refuses to block a thread that it needs in order to complete. */
public class Stage<T extends @Nullable Object> extends CompletableFuture<T> {
  /** Whoever completes stages, and knows which threads that takes. */
  public interface Owner {
    boolean needsThisThread();

    /** Throws if no further work may be made to wait for its stages. */
    default void requireComposable() {}

    default void requireBlockable() {
      if (needsThisThread()) {
        throw new IllegalStateException(
            "Waiting here would deadlock: this network thread or callback has to complete the stage."
                + " Chain with thenCompose, or wait on another thread.");
      }
    }
  }

  /** What an interrupt gives up on, while this thread runs a blocking body. */
  private static final ThreadLocal<@Nullable Consumer<PenstockException>> ON_INTERRUPT =
      new ThreadLocal<>();

  private final Owner owner;

  public Stage(Owner owner) {
    this.owner = owner;
  }

  /** One that the same threads may not wait for. */
  protected Stage(Stage<?> like) {
    this(like.owner);
  }

  @Override
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return new Stage<>(owner);
  }

  @Override
  public T join() {
    beforeWaiting();
    if (!isDone()) {
      owner.requireBlockable();
      if (ON_INTERRUPT.get() != null) {
        awaitInterruptibly();
      }
    }
    try {
      return super.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof PenstockException reported) {
        throw new CompletionException(reported + Failures.sqlLine(reported), reported);
      }
      throw e;
    }
  }

  /** A chance for the thread that asks for its result, with no time limit, to bring that about. */
  public void beforeWaiting() {}

  private void awaitInterruptibly() {
    try {
      super.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CompletionException(onInterrupt(e));
    } catch (ExecutionException | CancellationException ended) {
      // join() reports it in its own way.
    }
  }

  private static PenstockException onInterrupt(InterruptedException cause) {
    PenstockException failure =
        Failures.of(Failures.CANCELLED, "The waiting thread was interrupted.", null, cause);
    Consumer<PenstockException> giveUp = ON_INTERRUPT.get();
    if (giveUp != null) {
      giveUp.accept(failure);
    }
    return failure;
  }

  /**
   * Runs a blocking body, inside which an interrupt of {@link #join} is heard and ends the wait.
   */
  public static <T extends @Nullable Object> T interruptibly(
      Consumer<PenstockException> onInterrupt, Supplier<T> body) {
    Consumer<PenstockException> outer = ON_INTERRUPT.get();
    ON_INTERRUPT.set(outer == null ? onInterrupt : onInterrupt.andThen(outer));
    try {
      return body.get();
    } finally {
      ON_INTERRUPT.set(outer);
    }
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    beforeWaiting();
    refuseToDeadlock();
    try {
      return super.get();
    } catch (InterruptedException e) {
      onInterrupt(e);
      throw e;
    } catch (ExecutionException e) {
      throw withSqlLine(e);
    }
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    refuseToDeadlock();
    try {
      return super.get(timeout, unit);
    } catch (InterruptedException e) {
      onInterrupt(e);
      throw e;
    } catch (ExecutionException e) {
      throw withSqlLine(e);
    }
  }

  @Override
  public <U> CompletableFuture<U> thenCompose(
      Function<? super T, ? extends CompletionStage<U>> next) {
    owner.requireComposable();
    return super.thenCompose(next);
  }

  @Override
  public <U> CompletableFuture<U> thenComposeAsync(
      Function<? super T, ? extends CompletionStage<U>> next) {
    owner.requireComposable();
    return super.thenComposeAsync(next);
  }

  @Override
  public <U> CompletableFuture<U> thenComposeAsync(
      Function<? super T, ? extends CompletionStage<U>> next, Executor executor) {
    owner.requireComposable();
    return super.thenComposeAsync(next, executor);
  }

  private static ExecutionException withSqlLine(ExecutionException failure) {
    return failure.getCause() instanceof PenstockException reported
        ? new ExecutionException(reported + Failures.sqlLine(reported), reported)
        : failure;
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

  /**
   * Like {@link #unchecked}, but a failure that arose on a thread of the driver's gets this one's
   * frames, and shows its SQL.
   */
  public static RuntimeException thrownHere(Throwable failure) {
    if (!(failure instanceof PenstockException reported)) {
      return unchecked(failure);
    }
    PenstockException own = Failures.withSqlLine(reported);
    Stream.of(reported.getSuppressed()).forEach(own::addSuppressed);
    return own;
  }
}
