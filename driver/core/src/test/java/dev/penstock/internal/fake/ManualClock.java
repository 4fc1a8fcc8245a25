package dev.penstock.internal.fake;

import dev.penstock.internal.common.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** A clock that stands still until the test moves it, and runs its tasks on the test's thread. */
public final class ManualClock implements Clock {
  private record Timer(long due, long order, FutureTask<?> future, Runnable task) {}

  private final Queue<Timer> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timer::due).thenComparingLong(Timer::order));
  private volatile long now;
  private long made;

  @Override
  public long nanoTime() {
    return now;
  }

  @Override
  public synchronized Future<?> after(Duration delay, Runnable task) {
    var future = new FutureTask<>(() -> null);
    timers.add(new Timer(now + delay.toNanos(), made++, future, task));
    return future;
  }

  @Override
  public void execute(Runnable task) {
    after(Duration.ZERO, task);
  }

  @Override
  public synchronized void close() {
    timers.clear();
  }

  /** Runs each task that falls due at its own time, and the other one after each. */
  void advance(Duration time, Runnable afterEach) {
    long end = now + time.toNanos();
    for (Timer timer = nextUpTo(end); timer != null; timer = nextUpTo(end)) {
      now = timer.due;
      if (!timer.future.isCancelled()) {
        timer.task.run();
        afterEach.run();
      }
    }
    now = end;
  }

  private synchronized Timer nextUpTo(long end) {
    return timers.isEmpty() || timers.element().due > end ? null : timers.remove();
  }
}
