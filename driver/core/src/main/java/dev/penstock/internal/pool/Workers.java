package dev.penstock.internal.pool;

import dev.penstock.internal.net.Durations;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Threads for what a network thread must not do: waiting for a time, and blocking. */
public final class Workers implements Executor {
  /** So that a few callbacks that block stop no other timer, and a burst starts no horde. */
  private static final int TIMER_THREADS = 8;

  private final ScheduledThreadPoolExecutor clock;
  private final ThreadPoolExecutor threads;
  private final ThreadPoolExecutor expiries;

  Workers(String name) {
    ThreadFactory daemons =
        body -> {
          Thread thread = new Thread(body, name);
          thread.setDaemon(true);
          return thread;
        };
    RejectedExecutionHandler afterClose = new ThreadPoolExecutor.DiscardPolicy();
    threads =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            10,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            daemons,
            afterClose);
    expiries =
        new ThreadPoolExecutor(
            TIMER_THREADS,
            TIMER_THREADS,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            daemons,
            afterClose);
    expiries.allowCoreThreadTimeOut(true);
    clock = new ScheduledThreadPoolExecutor(1, daemons, afterClose);
    clock.setRemoveOnCancelPolicy(true);
  }

  /** Runs a task that may block. */
  @Override
  public void execute(Runnable task) {
    threads.execute(task);
  }

  /** Runs a task later. It may run the application's callbacks, so it does not hold the clock. */
  public Future<?> after(Duration delay, Runnable task) {
    return clock.schedule(
        () -> expiries.execute(task), Durations.toNanos(delay), TimeUnit.NANOSECONDS);
  }

  void close() {
    clock.shutdownNow();
    threads.shutdown();
    expiries.shutdown();
  }
}
