package dev.penstock.internal.pool;

import dev.penstock.error.PenstockException;
import java.util.concurrent.TimeUnit;

/** Spaces out the tries at a login that keeps failing. Guarded by the pool's lock. */
final class Backoff {
  /** So many rounds may fail before a caller is refused without a try of its own. */
  private static final int FREE_ROUNDS = 3;

  private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(10);
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long MEMORY = TimeUnit.SECONDS.toNanos(5);

  PenstockException lastFailure;
  private int rounds;
  private long retryAt;

  Backoff(PenstockException failure, long now) {
    lastFailure = failure;
    retryAt = now;
  }

  /** The last of the tries that were under way together has failed. */
  void onRoundFailed(long now, boolean hasOtherConnections) {
    rounds++;
    boolean pauses = hasOtherConnections || rounds > FREE_ROUNDS;
    retryAt = now + (pauses ? Math.min(FIRST_PAUSE << Math.min(rounds, 16), LONGEST_PAUSE) : 0);
  }

  boolean isPausing(long now) {
    return now - retryAt < 0;
  }

  boolean isForgotten(long now) {
    return now - retryAt > MEMORY;
  }
}
