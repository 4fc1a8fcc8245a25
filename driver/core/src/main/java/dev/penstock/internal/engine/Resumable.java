package dev.penstock.internal.engine;

import org.jspecify.annotations.Nullable;

/**
 * Something that an OutOfMemoryError can stop halfway, and that a {@link HealthMonitor} then
 * resumes. Each is its own node in the list of those that wait, so joining takes no memory.
 *
 * <p>The JDK wraps that error in an InternalError if it strikes while a lambda is first linked, so
 * the two are caught together.
 */
abstract class Resumable {
  private static final Object LOCK = new Object();
  private static @Nullable Resumable first;

  private @Nullable Resumable next;
  private boolean waits;

  /** Runs on a monitor's thread, and again later if memory is still short. */
  abstract void afterOutOfMemory();

  /** Joins the list, and returns the error for the caller to throw on. */
  public final VirtualMachineError postpone(VirtualMachineError error) {
    synchronized (LOCK) {
      if (!waits) {
        waits = true;
        next = first;
        first = this;
      }
    }
    return error;
  }

  static void resumeAll() {
    for (Resumable each = poll(); each != null; each = poll()) {
      try {
        each.afterOutOfMemory();
      } catch (OutOfMemoryError | InternalError e) {
        throw each.postpone(e);
      }
    }
  }

  private static @Nullable Resumable poll() {
    synchronized (LOCK) {
      Resumable head = first;
      if (head != null) {
        first = head.next;
        head.next = null;
        head.waits = false;
      }
      return head;
    }
  }
}
