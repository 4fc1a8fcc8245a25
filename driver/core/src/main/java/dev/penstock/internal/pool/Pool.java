package dev.penstock.internal.pool;

import dev.penstock.internal.net.Connection;
import dev.penstock.internal.net.ConnectionSettings;
import dev.penstock.internal.net.Durations;
import dev.penstock.internal.protocol.Failures;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Lends connections in the order in which they were asked for. It is thread-safe, never waits for
 * the network, and completes no future while it holds its lock.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
public final class Pool {
  private static final AtomicInteger POOLS = new AtomicInteger();

  private record Waiter(
      ConnectionSettings settings, boolean fresh, CompletableFuture<Connection> loan) {}

  private final String name = "penstock-pool-" + POOLS.incrementAndGet();
  private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();
  private final Set<Connection> all = new HashSet<>();

  /** Most recently used first. */
  private final ArrayDeque<Connection> idle = new ArrayDeque<>();

  private final ScheduledThreadPoolExecutor clock;

  /** A timeout runs the application's callbacks, and one that blocks must not stop the clock. */
  private final ThreadPoolExecutor expiries;

  private final NetworkThreads threads;
  private final int maxSize;
  private final int maxIdle;
  private boolean closed;

  public Pool(int maxSize, int maxIdle, int networkThreads) {
    this.maxSize = maxSize;
    this.maxIdle = maxIdle;
    threads = new NetworkThreads(networkThreads);
    ThreadFactory daemons =
        body -> {
          Thread thread = new Thread(body, name);
          thread.setDaemon(true);
          return thread;
        };
    RejectedExecutionHandler afterClose = new ThreadPoolExecutor.DiscardPolicy();
    expiries =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            10,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            daemons,
            afterClose);
    clock = new ScheduledThreadPoolExecutor(1, daemons, afterClose);
    clock.setRemoveOnCancelPolicy(true);
  }

  /** Runs a task later, for a deadline that no network thread can keep. */
  public Future<?> after(Duration delay, Runnable task) {
    return clock.schedule(
        () -> expiries.execute(task), Durations.toNanos(delay), TimeUnit.NANOSECONDS);
  }

  /**
   * Borrows a connection. To stop waiting, complete the future exceptionally. A connection that was
   * idle may have died by the time its own thread looks at it.
   *
   * @param fresh whether it must be newly opened
   */
  public CompletableFuture<Connection> acquire(
      ConnectionSettings settings, boolean fresh, Duration patience) {
    Waiter waiter = new Waiter(settings, fresh, new CompletableFuture<>());
    boolean waits;
    List<Runnable> actions;
    synchronized (this) {
      waiters.add(waiter);
      actions = match();
      waits = !waiters.isEmpty();
    }
    actions.forEach(Runnable::run);
    if (waits) {
      Future<?> timer = after(patience, () -> expire(waiter, patience));
      waiter.loan.whenComplete(
          (connection, failure) -> {
            timer.cancel(false);
            if (failure != null) {
              change(() -> waiters.remove(waiter));
            }
          });
    }
    return waiter.loan;
  }

  private void expire(Waiter waiter, Duration patience) {
    String message;
    synchronized (this) {
      if (!waiters.remove(waiter)) {
        return;
      }
      message =
          ("No connection to %s within %s ms: all %s of %s are in use, and %s more sessions wait."
                  + " Close sessions sooner, or raise MAX_RESOURCES or ACQUIRE_TIMEOUT.")
              .formatted(waiter.settings, patience.toMillis(), maxSize, name, waiters.size());
    }
    waiter.loan.completeExceptionally(Failures.of(Failures.CANNOT_CONNECT, message));
  }

  /**
   * Takes a connection back, on its own loop. The future completes there, once nothing of the
   * borrower is left on it.
   */
  public CompletableFuture<?> release(Connection connection) {
    return Reset.run(connection).thenRun(() -> shelve(connection));
  }

  private void shelve(Connection connection) {
    change(
        () -> {
          if (all.contains(connection)) {
            idle.addFirst(connection);
          }
        });
  }

  private void forget(Connection connection) {
    change(
        () -> {
          all.remove(connection);
          idle.remove(connection);
          threads.giveBack(connection.loop());
        });
  }

  /** Closes the idle connections, and any other as it comes back. */
  public void close() {
    change(() -> closed = true);
    clock.shutdownNow();
    expiries.shutdown();
  }

  private void change(Runnable update) {
    List<Runnable> actions;
    synchronized (this) {
      update.run();
      actions = match();
    }
    actions.forEach(Runnable::run);
  }

  /** Serves the waiters that can be served, and returns what to do once the lock is released. */
  private List<Runnable> match() {
    List<Runnable> actions = new ArrayList<>();
    while (!waiters.isEmpty() && (all.size() < maxSize || !idle.isEmpty())) {
      Waiter waiter = waiters.remove();
      if (waiter.loan.isDone()) {
        continue;
      }
      Connection reused = waiter.fresh ? null : takeIdle(waiter.settings);
      if (reused != null) {
        actions.add(() -> lend(reused, waiter));
      } else {
        if (all.size() >= maxSize) {
          actions.add(retireOldestIdle());
        }
        actions.add(connect(waiter));
      }
    }
    while (idle.size() > (closed ? 0 : maxIdle)) {
      actions.add(retireOldestIdle());
    }
    return actions;
  }

  private @Nullable Connection takeIdle(ConnectionSettings settings) {
    for (Iterator<Connection> candidates = idle.iterator(); candidates.hasNext(); ) {
      Connection candidate = candidates.next();
      if (candidate.settings().equals(settings)) {
        candidates.remove();
        return candidate;
      }
    }
    return null;
  }

  private Runnable retireOldestIdle() {
    Connection connection = idle.removeLast();
    all.remove(connection);
    return () -> connection.loop().execute(connection::close);
  }

  private Runnable connect(Waiter waiter) {
    Connection connection;
    try {
      connection = new Connection(threads.take(), waiter.settings, this::forget);
    } catch (IOException | OutOfMemoryError e) {
      String message = "Cannot start a network thread. Set NETWORK_THREADS to share a few.";
      return () ->
          waiter.loan.completeExceptionally(Failures.of(Failures.CANNOT_CONNECT, message, null, e));
    }
    all.add(connection);
    return () -> {
      connection.open(() -> lend(connection, waiter), waiter.loan::completeExceptionally);
      waiter.loan.exceptionally(
          gaveUp -> {
            connection.loop().execute(connection::close);
            return connection;
          });
    };
  }

  private void lend(Connection connection, Waiter waiter) {
    if (!waiter.loan.complete(connection)) {
      connection.loop().execute(connection::close);
    }
  }
}
