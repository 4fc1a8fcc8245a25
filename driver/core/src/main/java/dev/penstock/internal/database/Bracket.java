package dev.penstock.internal.database;

import dev.penstock.api.SqlClient;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.front.Stage;
import dev.penstock.internal.protocol.Failures;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a body between the start and the end of a span, again if the server asks for that. */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
final class Bracket {
  private static final long FIRST_PAUSE_MICROS = 5_000;
  private static final int DEEPEST_CAUSE = 16;

  private final Engine engine;
  private final int maxAttempts;
  private final boolean borrows;
  private final Supplier<CompletableFuture<Span>> opener;
  private final @Nullable Throwable caller;

  /** One that does not borrow is inside another, and opens at once. */
  Bracket(
      Engine engine, int maxAttempts, boolean borrows, Supplier<CompletableFuture<Span>> opener) {
    this.engine = engine;
    this.maxAttempts = maxAttempts;
    this.borrows = borrows;
    this.opener = opener;
    caller = engine.callerStack();
  }

  <T extends @Nullable Object> CompletableFuture<T> run(
      Function<SqlClient, ? extends CompletionStage<T>> body) {
    return new Run<T>(body::apply, true).start();
  }

  /** For a body of the driver's own, whose stage is awaited only after the span has ended. */
  <T extends @Nullable Object> CompletableFuture<T> runInPlace(
      Function<Pinned, CompletionStage<T>> body) {
    return new Run<>(body, false).start();
  }

  private final class Run<T extends @Nullable Object> {
    private final CompletableFuture<T> result = new Stage<>(engine);
    private final Function<Pinned, ? extends CompletionStage<T>> body;
    private final boolean isUsers;
    private final @Nullable OuterTransaction outer = engine.outerTransaction();
    private int attempt;

    Run(Function<Pinned, ? extends CompletionStage<T>> body, boolean isUsers) {
      this.body = body;
      this.isUsers = isUsers;
    }

    CompletableFuture<T> start() {
      PenstockException refusal = admit();
      if (refusal == null) {
        open();
      } else {
        engine.complete(result, null, refusal);
      }
      return result;
    }

    private void open() {
      attempt++;
      CompletableFuture<Span> opening = opener.get();
      result.whenComplete((value, cancelled) -> opening.cancel(false));
      opening.whenComplete(
          (span, failure) -> {
            if (failure != null) {
              settle(null, Stage.unwrap(failure));
            } else if (isUsers && (borrows || attempt > 1)) {
              WriteGuard.within(outer, () -> engine.dispatch(() -> runBody(span)));
            } else {
              runBody(span);
            }
          });
    }

    private void runBody(Span span) {
      try {
        requireWanted();
        CompletionStage<T> stage =
            Objects.requireNonNull(
                body.apply(span.client), "The body returned null instead of a stage.");
        if (isUsers) {
          stage.whenComplete((value, failure) -> end(span, stage, Stage.unwrap(failure)));
        } else {
          end(span, stage, null);
        }
      } catch (Throwable thrown) {
        end(span, null, Stage.unwrap(thrown));
      }
    }

    private void requireWanted() {
      if (result.isCancelled()) {
        throw new CancellationException();
      }
    }

    private void end(
        Span span, @Nullable CompletionStage<T> stage, @Nullable Throwable bodyFailure) {
      span.end(result.isCancelled() ? new CancellationException() : bodyFailure)
          .thenAccept(
              failure -> {
                if (failure.isEmpty()) {
                  Objects.requireNonNull(stage)
                      .whenComplete((value, late) -> settle(value, Stage.unwrap(late)));
                } else if (isWorthRetrying(
                    span,
                    failure.get(),
                    attempt,
                    isUsers ? maxAttempts : attemptsOfOwnBody(span))) {
                  engine.workers.after(pause(attempt), this::open);
                } else {
                  settle(null, failure.get());
                }
              });
    }

    private void settle(@Nullable T value, @Nullable Throwable failure) {
      Throwable reported = failure == null ? null : Engine.withCaller(failure, caller);
      WriteGuard.within(outer, () -> engine.complete(result, value, reported));
      finish();
    }
  }

  <T extends @Nullable Object> T runBlocking(Function<SqlClient, T> body) {
    engine.requireBlockable();
    PenstockException refusal = admit();
    if (refusal != null) {
      throw refusal;
    }
    try {
      for (int attempt = 1; ; attempt++) {
        Span span = awaitOpening();
        Throwable failure;
        try {
          T value = engine.callInsideWork(() -> body.apply(span.client));
          failure = span.end(null).join().orElse(null);
          if (failure == null) {
            return value;
          }
        } catch (Throwable thrown) {
          failure = span.end(Stage.unwrap(thrown)).join().orElse(thrown);
        }
        if (!isWorthRetrying(span, failure, attempt, maxAttempts) || !sleep(pause(attempt))) {
          throw Stage.unchecked(failure);
        }
      }
    } finally {
      finish();
    }
  }

  private Span awaitOpening() {
    CompletableFuture<Span> opening = opener.get();
    try {
      return opening.get();
    } catch (ExecutionException e) {
      throw Stage.unchecked(Objects.requireNonNull(e.getCause()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      opening.cancel(false);
      opening.thenAccept(late -> late.end(e));
      throw Failures.of(Failures.CANCELLED, "The wait for a connection was interrupted.", null, e);
    }
  }

  /** Returns false if the thread was interrupted. */
  private static boolean sleep(Duration pause) {
    try {
      TimeUnit.NANOSECONDS.sleep(pause.toNanos());
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private @Nullable PenstockException admit() {
    return borrows ? engine.admit(0, true) : null;
  }

  private void finish() {
    if (borrows) {
      engine.finish(0, true);
    }
  }

  /** Nobody sees the driver's own body run again, so it does after a change of schema. */
  private static int attemptsOfOwnBody(Span span) {
    return span.client.block != null && span.client.block.metStaleStatement ? 2 : 1;
  }

  private static boolean isWorthRetrying(
      Span span, Throwable failure, int attempt, int maxAttempts) {
    Pinned.Block block = span.client.block;
    if (attempt >= maxAttempts
        || block == null
        || block.broken != null
        || Failures.hasState(failure, Failures.COMMIT_UNKNOWN)) {
      return false;
    }
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++, cause = cause.getCause()) {
      if (Failures.hasState(cause, Failures.SERIALIZATION_FAILURE)
          || Failures.hasState(cause, Failures.DEADLOCK)
          || (block.metStaleStatement && cause instanceof PenstockException)) {
        return true;
      }
    }
    return false;
  }

  /** Random, so that rivals part, and doubling up to a third of a second. */
  private static Duration pause(int attempt) {
    long longest = FIRST_PAUSE_MICROS << Math.min(attempt - 1, 6);
    return Duration.ofNanos(1000 * ThreadLocalRandom.current().nextLong(longest / 4, longest));
  }
}
