package dev.penstock.changes.internal;

import dev.penstock.changes.ChangePosition;
import dev.penstock.changes.ChangeStream;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.common.Log;
import dev.penstock.internal.engine.Engine;
import dev.penstock.internal.engine.PacedWork;
import dev.penstock.internal.engine.Stage;
import dev.penstock.internal.engine.WorkLimit;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;

/** One stream: its thread, its attempts to connect, and how it stops. Thread-safe. */
@SuppressWarnings("FutureReturnValueIgnored") // a timer that is left does nothing to a closed link
final class Follower implements ChangeStream {
  /** How long a transaction that is being handled may go on reading after a close. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private static final long FIRST_PAUSE_MILLIS = 50;

  /** What its thread is doing, which decides how it is stopped. */
  enum Phase {
    CONNECTING,
    WAITING,
    DELIVERING
  }

  final Source source;
  final Progress progress;
  private final Stage<Void> started;
  private final Stage<Void> ended;
  private volatile @Nullable Thread thread;
  private volatile boolean isStopping;
  private @Nullable Throwable stopReason;
  private @Nullable Link link;
  private Phase phase = Phase.CONNECTING;

  // Its thread's own.
  private boolean hasStarted;
  private boolean isConnected;

  Follower(Source source, @Nullable ChangePosition after) {
    this.source = source;
    progress = new Progress(after);
    Stage.Owner owner = this::needsThisThread;
    started = new Stage<>(owner);
    ended = new Stage<>(owner);
  }

  private boolean needsThisThread() {
    return Thread.currentThread().equals(thread) || source.engine.needsThisThread();
  }

  void start(Delivery delivery) {
    WorkLimit.Place place;
    try {
      place = source.admit();
    } catch (PenstockException refused) {
      end(refused);
      return;
    }
    // It never ends by itself, so a database that is closing must not wait for that.
    PacedWork work = PacedWork.of(() -> true, reason -> stop(Engine.closedFailure()));
    source.engine.shutdown().watch(work);
    source.engine.runBlocking(
        () -> {
          thread = Thread.currentThread();
          Throwable failure = run(delivery);
          thread = null;
          source.engine.shutdown().forget(work);
          end(failure);
          place.leave();
        });
  }

  /** Returns why it ended, or null if it was closed. */
  private @Nullable Throwable run(Delivery delivery) {
    Throwable failure;
    try {
      followUntilStopped(delivery);
      synchronized (this) {
        return stopReason;
      }
    } catch (Delivery.ConsumerFailure e) {
      failure = e.getCause();
    } catch (Throwable e) {
      failure = e;
    }
    // Nobody need be waiting for the future, and the server's log grows from now on.
    Log.DEFAULT.warning(
        "The change stream of the slot %s has ended with %s."
            .formatted(source.slot, describe(Objects.requireNonNull(failure))));
    return failure;
  }

  /** A message could quote a row. */
  private static String describe(Throwable failure) {
    return failure instanceof PenstockException reported
        ? "SQLSTATE " + reported.getSqlState()
        : failure.getClass().getName();
  }

  private void end(@Nullable Throwable failure) {
    started.completeExceptionally(failure == null ? Errors.streamClosed() : failure);
    if (failure == null) {
      ended.complete(null);
    } else {
      ended.completeExceptionally(failure);
    }
  }

  private void followUntilStopped(Delivery delivery) throws InterruptedException {
    long since = System.nanoTime();
    for (int failures = 0; !isStopping; failures++) {
      PenstockException failure = attempt(delivery);
      if (isStopping) {
        return;
      }
      // A first failure is for the caller to see. But the slot may still be a dead process's.
      Duration waited = Duration.ofNanos(System.nanoTime() - since);
      boolean isPatient = waited.compareTo(source.engine.settings().acquireTimeout()) < 0;
      if (!(hasStarted ? Errors.isTransient(failure) : isPatient && Errors.isContention(failure))) {
        throw failure;
      } else if (isConnected) {
        isConnected = false;
        failures = 0;
        source.reconnects.incrementAndGet();
      }
      Log.DEFAULT.log(
          hasStarted ? Level.WARNING : Level.FINE,
          "The change stream of the slot {0} will try again: {1}",
          new Object[] {source.slot, failure.getMessage()});
      pause(failures);
    }
  }

  /** Returns what ended the attempt. */
  private PenstockException attempt(Delivery delivery) {
    Link opened = new Link(source, this::wake);
    try {
      synchronized (this) {
        link = opened;
      }
      enter(Phase.CONNECTING);
      new Attempt(this, opened, delivery).run(!hasStarted);
      return Errors.streamClosed();
    } catch (PenstockException e) {
      // The loss of one connection closes the others, whose calls know nothing of the cause.
      return Failures.hasState(e, Failures.NO_CONNECTION)
          ? Objects.requireNonNullElse(opened.loss(), e)
          : e;
    } finally {
      opened.fail(Errors.streamClosed());
    }
  }

  /** Doubling up to 6 seconds, and random, so that a restarted server is not met by all at once. */
  private synchronized void pause(int failures) throws InterruptedException {
    long longest = FIRST_PAUSE_MILLIS << Math.min(failures, 7);
    long left =
        TimeUnit.MILLISECONDS.toNanos(ThreadLocalRandom.current().nextLong(longest / 2, longest));
    for (long end = System.nanoTime() + left;
        left > 0 && !isStopping;
        left = end - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }

  /** Throws if the stream is to stop. */
  synchronized void enter(Phase next) {
    if (isStopping) {
      throw Errors.streamClosed();
    }
    phase = next;
  }

  /** The server has accepted the stream. */
  void onConnected() {
    hasStarted = true;
    isConnected = true;
    started.complete(null);
  }

  /** Waits for what the consumer has yet to do. Throws if the link or the stream ends first. */
  synchronized void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (isStopping) {
        throw Errors.streamClosed();
      }
      Objects.requireNonNull(link).requireAlive();
      try {
        wait();
      } catch (InterruptedException e) {
        throw Errors.interrupted(e);
      }
    }
  }

  synchronized void wake() {
    notifyAll();
  }

  /** Does not block. The reason is what {@link #ended} is to fail with, if anything. */
  void stop(@Nullable Throwable reason) {
    Link current;
    Phase during;
    synchronized (this) {
      if (isStopping) {
        return;
      }
      stopReason = reason;
      isStopping = true;
      current = link;
      during = phase;
      notifyAll();
    }
    if (current != null) {
      switch (during) {
        case CONNECTING -> current.fail(Errors.streamClosed());
        case WAITING -> current.interrupt();
        case DELIVERING -> source.engine.clock.after(GRACE, current::interrupt);
      }
    }
  }

  @Override
  public CompletableFuture<Void> started() {
    return started;
  }

  @Override
  public CompletableFuture<Void> ended() {
    return ended;
  }

  @Override
  public void close() {
    stop(null);
    try {
      if (!needsThisThread()) {
        ended.get();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | CancellationException reported) {
      // That is for ended() to tell.
    }
  }
}
