package dev.penstock.internal.engine;

import dev.penstock.internal.common.Log;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs tasks one at a time and in order, on an executor that can be changed. */
public final class Mailbox extends Resumable implements Executor {
  /** So that fast submitters cannot keep a network thread from its sockets. */
  private static final int TASKS_PER_TURN = 1024;

  /** A drain that knows where it runs, and so notices when the mailbox has moved. */
  private final class Drain implements Runnable {
    final Executor executor;

    Drain(Executor executor) {
      this.executor = executor;
    }

    @Override
    public void run() {
      do {
        runner = Thread.currentThread();
        for (int i = 0; i < TASKS_PER_TURN && !tasks.isEmpty() && drain == this; i++) {
          try {
            tasks.remove().run();
          } catch (OutOfMemoryError | InternalError e) {
            runner = null;
            scheduled.set(false);
            throw postpone(e);
          } catch (Throwable bug) {
            Log.DEFAULT.log(Level.SEVERE, "A task failed", bug);
          }
        }
        runner = null;
        scheduled.set(false);
      } while (executor == CALLER && drain == this && claim());
      signal();
    }
  }

  /** Runs the tasks on whichever thread finds the mailbox idle. */
  public static final Executor CALLER = Runnable::run;

  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private volatile Drain drain;
  private @Nullable Thread runner;

  public Mailbox(Executor executor) {
    drain = new Drain(executor);
  }

  @Override
  public void execute(Runnable task) {
    add(task);
    signal();
  }

  /** Takes a place in the order without running anything, so it is safe under a lock. */
  public void add(Runnable task) {
    tasks.add(task);
  }

  /** Sees to it that what was added will run. */
  public void signal() {
    if (claim()) {
      Drain next = drain;
      try {
        next.executor.execute(next);
      } catch (RuntimeException refused) {
        // A user's executor may be full or shut down, and stages must complete all the same.
        next.run();
      } catch (OutOfMemoryError | InternalError e) {
        scheduled.set(false);
        throw postpone(e);
      }
    }
  }

  @Override
  void afterOutOfMemory() {
    signal();
  }

  private boolean claim() {
    return !scheduled.get() && !tasks.isEmpty() && scheduled.compareAndSet(false, true);
  }

  /** Tasks that are added from now on run on this executor. */
  public void moveTo(Executor executor) {
    drain = new Drain(executor);
  }

  /** The tasks that have yet to run. */
  public Stream<Runnable> pending() {
    return tasks.stream();
  }

  public boolean isRunningOnThisThread() {
    return runner == Thread.currentThread();
  }
}
