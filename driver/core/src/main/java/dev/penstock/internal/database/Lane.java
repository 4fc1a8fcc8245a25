package dev.penstock.internal.database;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.front.Mailbox;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.pool.Pool;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Request;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A borrowed connection and the jobs that are to run on it, in order. Other threads reach it
 * through its mailbox, which runs on the connection's loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
class Lane implements Connection.Listener {
  final Connection connection;
  final Mailbox mailbox;

  /** Oldest first. */
  final ArrayDeque<Job<?>> inFlight = new ArrayDeque<>();

  /** The thread that is reading the source of a COPY on this lane. */
  volatile @Nullable Thread feeder;

  private final ArrayDeque<Job<?>> unsent = new ArrayDeque<>();
  private final ArrayDeque<Runnable> onIdle = new ArrayDeque<>();

  private final Pool pool;
  private @Nullable PenstockException loss;
  private boolean anyAbandoned;
  private boolean sending;

  private boolean released;

  Lane(Pool pool, Connection connection) {

    this.pool = pool;
    this.connection = connection;
    mailbox = new Mailbox(connection.loop());
  }

  /** Puts a lane on a loan, borrowing again if the connection died while it was idle. */
  static <L extends Lane> CompletableFuture<L> over(
      Supplier<CompletableFuture<Connection>> lender, Function<Connection, L> maker) {
    CompletableFuture<L> lane = new CompletableFuture<>();
    borrow(lender, maker, lane);
    return lane;
  }

  private static <L extends Lane> void borrow(
      Supplier<CompletableFuture<Connection>> lender,
      Function<Connection, L> maker,
      CompletableFuture<L> result) {
    CompletableFuture<Connection> loan = lender.get();
    result.whenComplete((lane, gaveUp) -> loan.cancel(false));
    Consumer<Connection> onLoop =
        connection -> {
          if (connection.isOpen()) {
            L lane = maker.apply(connection);
            connection.setListener(lane);
            if (!result.complete(lane)) {
              lane.release();
            }
          } else if (!result.isDone()) {
            borrow(lender, maker, result);
          }
        };
    loan.whenComplete(
        (connection, failure) -> {
          if (failure == null) {
            connection.loop().execute(() -> onLoop.accept(connection));
          } else {
            result.completeExceptionally(failure);
          }
        });
  }

  /** Any thread may call this. */
  final void add(Job<?> job) {
    post(job);
    mailbox.signal();
  }

  /** Takes a place in the order, under a lock if need be. The mailbox must then be signalled. */
  final void post(Job<?> job) {
    mailbox.add(
        () -> {
          unsent.add(job);
          send();
        });
  }

  /** Runs a task once all that was added has ended. Any thread may call this. */
  final void whenIdle(Runnable task) {
    mailbox.execute(
        () -> {
          onIdle.add(task);
          send();
        });
  }

  /** Gives the connection back once all that was added has ended. Any thread may call this. */
  final void release() {
    release(() -> {});
  }

  /**
   * The task runs once the connection is back, so that work which it starts can have the same one.
   */
  final void release(Runnable then) {
    whenIdle(
        () -> {
          if (!released) {
            released = true;
            if (loss == null) {
              pool.release(connection);
            }
            onReleased();
          }
          then.run();
        });
  }

  /** Drops the connection. Any thread may call this. */
  final void abort(PenstockException cause) {
    mailbox.execute(
        () -> {
          if (!released) {
            connection.abort(cause);
          }
        });
  }

  /** Says goodbye to the server, whatever is in flight. Any thread may call this. */
  final void close() {
    mailbox.execute(connection::close);
  }

  /** Puts a job ahead of all that is unsent. */
  final void addFirst(Job<?> job) {
    unsent.addFirst(job);
  }

  @Override
  public void onProgress() {
    if (loss == null) {
      send();
    } else {
      // The loop may end now, and then only the mailbox keeps other threads apart.
      mailbox.execute(this::send);
    }
  }

  private void send() {
    if (sending) {
      return;
    }
    sending = true;
    try {
      while (!unsent.isEmpty() && (released || loss != null || takesMore())) {
        send(unsent.remove());
      }
    } finally {
      sending = false;
    }
    while (!onIdle.isEmpty() && unsent.isEmpty() && inFlight.isEmpty()) {
      onIdle.remove().run();
    }
  }

  private boolean takesMore() {
    return connection.isReady()
        && (inFlight.isEmpty()
            || !(inFlight.getLast().isBarrier() || unsent.element().needsIdleLane()));
  }

  private void send(Job<?> job) {
    if (released || loss != null) {
      turnAway(job, loss == null ? Engine.closedFailure() : loss);
    } else if (job.start(this)) {
      inFlight.add(job);
      onSent(job);

      connection.send(job);
    } else {
      onEnded(job);
    }
  }

  /** The server has answered a job, or never will. */
  final void remove(Job<?> job) {
    inFlight.remove(job);
    onEnded(job);
    dropIfAbandoned();
  }

  final void onAbandoned() {
    anyAbandoned = true;
    dropIfAbandoned();
  }

  /** A connection that nobody is waiting on any more may be dead, and is not worth the wait. */
  private void dropIfAbandoned() {
    if (anyAbandoned && !isWorthWaitingFor()) {
      abort(
          Failures.of(
              Failures.CONNECTION_LOST,
              "The connection was closed, as a statement on it was long overdue."));
    }
  }

  /** A transaction with a statement that was given up on can only roll back. */
  private boolean isWorthWaitingFor() {
    anyAbandoned = inFlight.stream().anyMatch(Job::isAbandoned);
    return !anyAbandoned
        || (inFlight.stream().anyMatch(job -> !job.isAbandoned())
            && inFlight.stream()
                .noneMatch(job -> job.isAbandoned() && job.scope() == Request.Scope.TRANSACTION));
  }

  /** Deals with a job that can no longer be sent here. */
  void turnAway(Job<?> job, PenstockException cause) {
    job.refuse(Failures.asCertain(cause, job.sql()));
  }

  void onSent(Job<?> job) {}

  /** A job that was added has left, whether it was sent or not. */
  void onEnded(Job<?> job) {}

  void onReleased() {}

  @Override
  public void onLost(PenstockException cause) {
    loss = cause;
  }
}
