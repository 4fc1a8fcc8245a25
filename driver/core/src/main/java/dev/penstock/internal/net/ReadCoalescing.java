package dev.penstock.internal.net;

/**
 * Decides when to let replies gather. A server pays to wake a reader that sleeps on its socket, so
 * while it has enough work queued, both sides gain if the reader pauses and then reads many at
 * once.
 */
final class ReadCoalescing {
  /**
   * Linux adds 50 microseconds of slack. Longer pauses gain little, and slow a distant transport.
   */
  private static final long PAUSE_NANOS = 10_000;

  /** With fewer in flight, the server would run dry during a pause. */
  private static final int FEWEST_IN_FLIGHT = 20;

  /** A read this large is already worth its system call. */
  private static final int LARGE_READ = 96 << 10;

  /** A server sends a long result in pieces of this size, and wakes the reader for each. */
  private static final int SERVER_BUFFER = 8 << 10;

  /** After this many such reads in a row, a last pause adds little to the result's time. */
  private static final int LONG_RESULT = 16;

  /** In a lone result a pause lasts this fraction of the time so far, up to the longest. */
  private static final int PAUSES_IN_RESULT = 32;

  private static final long LONGEST_PAUSE_NANOS = 300_000;

  /** How many pauses to forgo after one that let the server run dry. */
  private static final int PENALTY = 16;

  private boolean repliesFlowing;
  private boolean paused;
  private int forgo;
  private int fullReads;
  private long resultSince;

  void onRead(int bytes, int stillInFlight) {
    repliesFlowing = bytes < LARGE_READ;
    fullReads =
        bytes >= SERVER_BUFFER && stillInFlight > 0 ? Math.min(fullReads + 1, LONG_RESULT) : 0;
    if (fullReads == 1) {
      resultSince = System.nanoTime();
    }
    if (paused && stillInFlight == 0) {
      forgo = PENALTY;
    }
    paused = false;
  }

  /** How many nanoseconds to pause before the next read. */
  long nextPause(int inFlight) {
    boolean worthwhile =
        repliesFlowing && (inFlight >= FEWEST_IN_FLIGHT || fullReads == LONG_RESULT);
    repliesFlowing = false;
    paused = worthwhile && forgo == 0;
    if (worthwhile && forgo > 0) {
      forgo--;
    }
    if (paused && fullReads == LONG_RESULT && inFlight == 1) {
      return Math.min((System.nanoTime() - resultSince) / PAUSES_IN_RESULT, LONGEST_PAUSE_NANOS);
    }
    return paused ? PAUSE_NANOS : 0;
  }
}
