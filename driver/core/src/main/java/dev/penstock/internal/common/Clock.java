package dev.penstock.internal.common;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/** The time, and threads to act on it. Tests have one that they move by hand. Thread-safe. */
public interface Clock extends Executor {
  /** As {@link System#nanoTime}. */
  long nanoTime();

  /** Runs a task later, unless the future is cancelled first. The task may run user code. */
  Future<?> after(Duration delay, Runnable task);

  /** Runs a task that may block. */
  @Override
  void execute(Runnable task);

  /** Forgets the tasks that are not yet due. */
  void close();
}
