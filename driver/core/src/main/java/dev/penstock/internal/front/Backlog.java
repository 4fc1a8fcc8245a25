package dev.penstock.internal.front;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.protocol.Failures;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Counts queued operations against their bounds. */
public final class Backlog {
  private final AtomicInteger operations = new AtomicInteger();
  private final AtomicLong bytes = new AtomicLong();
  private final int maxOperations;
  private final long maxBytes;

  public Backlog(int maxOperations, long maxBytes) {
    this.maxOperations = maxOperations;
    this.maxBytes = maxBytes;
  }

  /** Threads that add at once may each pass the bound by one. */
  public boolean tryAdd(long size) {
    int queued = operations.get();
    if (queued > 0 && (queued >= maxOperations || size > maxBytes - bytes.get())) {
      return false;
    }
    operations.incrementAndGet();
    bytes.addAndGet(size);
    return true;
  }

  public void remove(long size) {
    bytes.addAndGet(-size);
    operations.decrementAndGet();
  }

  public boolean isEmpty() {
    return operations.get() == 0;
  }

  public PenstockException full() {
    return Failures.of(
        Failures.QUEUE_FULL,
        ("The operation was not sent: the queue is full, with %s operations and %s"
                + " bytes. Submit more slowly, or raise MAX_QUEUED_OPERATIONS (%s) or"
                + " MAX_QUEUED_BYTES (%s).")
            .formatted(operations, bytes, maxOperations, maxBytes));
  }
}
