package dev.penstock.model;

import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The small random delays that split a program into different flights. Nothing relies on them. */
record Timing(Random random, int pausePercent) {
  private static final int LONGEST_PAUSE_NANOS = 2_000_000;
  private static final int LONGEST_DELAY_MICROS = 12_000;

  void maybePause() {
    if (random.nextInt(100) < pausePercent) {
      LockSupport.parkNanos(random.nextInt(LONGEST_PAUSE_NANOS));
    }
  }

  /** Completes at once, or a little later on another thread. */
  CompletableFuture<Void> moment() {
    if (random.nextInt(4) == 0) {
      return CompletableFuture.completedFuture(null);
    }
    int micros = random.nextInt(1 + random.nextInt(LONGEST_DELAY_MICROS));
    return new CompletableFuture<Void>().completeOnTimeout(null, micros, TimeUnit.MICROSECONDS);
  }

  <T> CompletableFuture<T> failingMoment() {
    return moment().thenCompose(now -> CompletableFuture.failedFuture(new Outcome.UserFailure()));
  }
}
