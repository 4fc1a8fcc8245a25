package dev.penstock.internal.engine;

import dev.penstock.internal.common.Log;
import java.util.ConcurrentModificationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.logging.Level;

/**
 * A thread that looks, while a pool has connections, for what no event would report: a blocked
 * network thread, a reset that is never answered, and steps that were lost when memory ran out.
 */
final class HealthMonitor {
  private static final long INTERVAL = TimeUnit.MILLISECONDS.toNanos(200);

  private final AtomicBoolean running = new AtomicBoolean();
  private final String name;
  private final BooleanSupplier check;

  /** The check returns false when there is nothing left to watch. */
  HealthMonitor(String name, BooleanSupplier check) {
    this.name = name;
    this.check = check;
  }

  void start() {
    if (!running.get() && running.compareAndSet(false, true)) {
      try {
        Thread thread = new Thread(null, this::run, name, 0, false);
        thread.setDaemon(true);
        thread.start();
      } catch (OutOfMemoryError e) {
        running.set(false); // the next request tries again
      }
    }
  }

  private void run() {
    for (boolean needed = true; needed; ) {
      LockSupport.parkNanos(INTERVAL);
      try {
        Resumable.resumeAll();
        needed = check.getAsBoolean() || !stop();
      } catch (OutOfMemoryError | InternalError | ConcurrentModificationException again) {
        // Memory is still short, or a thread that was blocked has gone on. The next round will do.
      } catch (RuntimeException bug) {
        Log.DEFAULT.log(Level.SEVERE, "A health check failed", bug);
      }
    }
  }

  /** Returns false if work has come meanwhile, whose thread found this one still running. */
  private boolean stop() {
    running.set(false);
    return !(check.getAsBoolean() && running.compareAndSet(false, true));
  }
}
