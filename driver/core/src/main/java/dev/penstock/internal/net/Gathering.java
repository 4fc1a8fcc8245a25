package dev.penstock.internal.net;

/**
 * Decides when to let replies gather. A server pays to wake a reader that sleeps on its socket, so
 * while it has enough work queued, both sides gain if the reader pauses and then reads many at
 * once.
 */
final class Gathering {
  /** With fewer in flight, even a slow server would run dry during the shortest pause. */
  private static final int FEWEST_IN_FLIGHT = Integer.getInteger("from", 8);

  /** Well under what the fastest server spends on a request. */
  private static final long NANOS_PER_REQUEST = Long.getLong("per", 500);

  private static final long LONGEST_PAUSE = Long.getLong("max", 100_000);

  /** A read this large is already worth its system call. */
  private static final int LARGE_READ = 32 << 10;

  /** How many pauses to forgo after one that let the server run dry. */
  private static final int PENALTY = Integer.getInteger("penalty", 16);

  private boolean repliesFlowing;
  private boolean paused;
  private int forgo;

  void onRead(int bytes, int stillInFlight) {
    repliesFlowing = bytes < LARGE_READ;
    if (paused && stillInFlight == 0) {
      forgo = PENALTY;
    }
    paused = false;
  }

  /** How many nanoseconds to pause before the next read, to which the system adds its slack. */
  long nextPause(int inFlight) {
    boolean worthwhile = repliesFlowing && inFlight >= FEWEST_IN_FLIGHT;
    repliesFlowing = false;
    paused = worthwhile && forgo == 0;
    if (worthwhile && forgo > 0) {
      forgo--;
    }
    return paused ? Math.min(inFlight * NANOS_PER_REQUEST, LONGEST_PAUSE) : 0;
  }
}
