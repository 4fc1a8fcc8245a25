package dev.penstock.internal.engine;

import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The standalone calls that wait for a connection, oldest first. Any thread may add one without a
 * lock. Only one thread at a time may scan it.
 */
final class CallQueue {
  /** A walk from the head, which drops the withdrawn calls that it passes. */
  final class Scan {
    private final Iterator<Call> each = calls.iterator();

    /** The next call, which stays in the queue unless it is taken. */
    @Nullable Call next() {
      while (each.hasNext()) {
        Call call = each.next();
        if (!call.isDone()) {
          return call;
        }
        take();
      }
      return null;
    }

    /** Removes the call that {@link #next} gave last. */
    void take() {
      each.remove();
      size.decrementAndGet();
    }
  }

  private final Deque<Call> calls = new ConcurrentLinkedDeque<>();
  private final AtomicInteger size = new AtomicInteger();

  void addLast(Call call) {
    calls.addLast(call);
    size.incrementAndGet();
  }

  void addFirst(Call call) {
    calls.addFirst(call);
    size.incrementAndGet();
  }

  /** It counts withdrawn calls too, until a scan has passed them. */
  int size() {
    return size.get();
  }

  @Nullable Call oldest() {
    return calls.peekFirst();
  }

  Scan scan() {
    return new Scan();
  }

  /** Drops all withdrawn calls, and counts the others. */
  int purge() {
    Scan scan = scan();
    int count = 0;
    while (scan.next() != null) {
      count++;
    }
    return count;
  }
}
