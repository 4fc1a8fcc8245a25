package dev.penstock.internal.net;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/**
 * Decides who runs an event loop: its own thread, or a caller who would otherwise sleep until that
 * thread has the answer. A caller who writes and reads for itself saves two wake-ups a statement.
 *
 * <p>The loop's thread steps aside only when a caller has asked and nothing is in flight. It comes
 * back as soon as anyone else has a task for it, or no caller has shown up for a moment.
 */
final class Handover {
  private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(4);

  /** How long it stays at work after a caller has left an answer waiting. */
  private static final long DISTRUST = TimeUnit.SECONDS.toNanos(1);

  private enum Runner {
    THREAD,
    NOBODY,
    CALLER,
    /** As CALLER, for so long that the thread sleeps until it is woken. */
    SLOW_CALLER
  }

  private final AtomicReference<Runner> runner = new AtomicReference<>(Runner.THREAD);
  private final NetworkThread thread;
  private volatile boolean asked;
  private volatile boolean visited;
  private volatile boolean leftUnanswered;
  private volatile boolean overlooked;
  private volatile long trustedFrom = System.nanoTime();

  Handover(NetworkThread thread) {
    this.thread = thread;
  }

  // For a caller.

  /**
   * A caller is about to send. If it never came for the last answer, it waits in some other way.
   */
  void onSend() {
    if (overlooked) {
      overlooked = false;
      trustedFrom = System.nanoTime() + DISTRUST;
    }
  }

  /** A caller has come for an answer, whether or not that is in. */
  void onWait() {
    overlooked = false;
  }

  /** Takes the loop if it is free, and otherwise asks for it to be free the next time. */
  boolean tryEnter() {
    if (!runner.compareAndSet(Runner.NOBODY, Runner.CALLER)) {
      asked = true;
      return false;
    }
    thread.onCallerEnters();
    return true;
  }

  void leave(boolean awaitsAnswer) {
    thread.onCallerLeaves();
    leftUnanswered = awaitsAnswer;
    visited = true;
    if (runner.getAndSet(Runner.NOBODY) == Runner.SLOW_CALLER) {
      LockSupport.unpark(thread);
    }
  }

  /** Brings the loop's thread back, if nobody is running the loop. Any thread may call this. */
  void recall() {
    if (runner.get() == Runner.NOBODY && runner.compareAndSet(Runner.NOBODY, Runner.THREAD)) {
      LockSupport.unpark(thread);
    }
  }

  // For the loop's thread.

  /** Frees the loop if a caller has asked. If so, {@link #awaitReturn} must follow. */
  boolean tryStepAside() {
    if (!asked) {
      return false;
    }
    asked = false;
    if (System.nanoTime() - trustedFrom < 0) {
      return false;
    }
    leftUnanswered = false;
    runner.set(Runner.NOBODY);
    return true;
  }

  void awaitReturn() {
    while (runner.get() != Runner.THREAD) {
      Thread.interrupted(); // a callback may have left the flag set
      visited = false;
      if (runner.get() == Runner.SLOW_CALLER) {
        LockSupport.park();
        continue;
      }
      LockSupport.parkNanos(PATIENCE);
      if (!visited && runner.compareAndSet(Runner.NOBODY, Runner.THREAD)) {
        overlooked = leftUnanswered;
      } else if (!visited) {
        runner.compareAndSet(Runner.CALLER, Runner.SLOW_CALLER);
      }
    }
  }
}
