package dev.penstock.benchmarks;

import java.time.Duration;

/** Says every few seconds how far a run is. */
final class Progress {
  private static final Duration BETWEEN_LINES = Duration.ofSeconds(5);

  private final long start = System.nanoTime();
  private final int steps;
  private int done;
  private long nextLine = start;

  Progress(int steps) {
    this.steps = steps;
  }

  void step(String what) {
    long now = System.nanoTime();
    if (now - nextLine >= 0) {
      long seconds = Duration.ofNanos(now - start).toSeconds();
      System.err.println("[" + 100 * done / steps + "%, " + seconds + " s] " + what);
      nextLine = now + BETWEEN_LINES.toNanos();
    }
    done++;
  }

  void skip(int unneeded) {
    done += unneeded;
  }
}
