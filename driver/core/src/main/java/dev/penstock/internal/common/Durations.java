package dev.penstock.internal.common;

import java.time.Duration;

/** Keeps very long durations from overflowing a clock. */
public final class Durations {
  /** Longer than any process lives, and short enough to add to System.nanoTime. */
  public static final Duration FOREVER = Duration.ofDays(100 * 365);

  private Durations() {}

  public static long toNanos(Duration duration) {
    return (duration.compareTo(FOREVER) < 0 ? duration : FOREVER).toNanos();
  }

  /** For a message: "250 ms", "1.5 s" or "48 s". */
  public static String describe(Duration duration) {
    long millis = toNanos(duration) / 1_000_000;
    long tenths = millis % 1000 / 100;
    return millis < 1000
        ? millis + " ms"
        : millis / 1000 + (tenths == 0 ? "" : "." + tenths) + " s";
  }

  /** Rounds up, so that nothing expires early. Past statement_timeout's 24 days it is no limit. */
  public static int toTimeoutMillis(long nanos) {
    long millis = (nanos + 999_999) / 1_000_000;
    return millis > Integer.MAX_VALUE ? 0 : (int) millis;
  }
}
