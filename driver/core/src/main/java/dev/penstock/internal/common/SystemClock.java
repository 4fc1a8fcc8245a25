package dev.penstock.internal.common;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The real time, with threads for what a network thread must not do: waiting and blocking. */
public final class SystemClock implements Clock {
  /** So that a few callbacks that block stop no other timer, and a burst starts no horde. */
  private static final int TIMER_THREADS = 8;

  private final ScheduledThreadPoolExecutor clock;
  private final ThreadPoolExecutor threads;
  private final ThreadPoolExecutor expiries;

  /** The name is that of its threads. */
  public SystemClock(String name) {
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
            (task, closed) -> task.run());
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

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public void execute(Runnable task) {
    threads.execute(task);
  }

  @Override
  public Future<?> after(Duration delay, Runnable task) {
    // The task may block, so it does not run on the thread that keeps the time.
    return clock.schedule(
        () -> expiries.execute(task), Durations.toNanos(delay), TimeUnit.NANOSECONDS);
  }

  @Override
  public void close() {
    clock.shutdownNow();
    threads.shutdown();
    expiries.shutdown();
  }
}
