package dev.penstock.internal.front;

import java.util.concurrent.atomic.AtomicLong;

/** How many items a Flow.Subscriber has asked for and not yet had. Thread-safe. */
public final class Demand {
  private final AtomicLong outstanding = new AtomicLong();

  /** Adds a positive count. Returns true if there was none, so that the source must be woken. */
  public boolean add(long count) {
    return outstanding.getAndAccumulate(count, (a, b) -> a + b < 0 ? Long.MAX_VALUE : a + b) == 0;
  }

  public boolean exists() {
    return outstanding.get() > 0;
  }

  public void spend() {
    if (outstanding.get() != Long.MAX_VALUE) {
      outstanding.decrementAndGet();
    }
  }

  public static IllegalArgumentException notPositive(long count) {
    return new IllegalArgumentException(
        "A non-positive subscription request, " + count + ", breaks Flow's rule 3.9.");
  }
}
