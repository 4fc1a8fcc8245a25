package dev.penstock.internal.codec;

import java.time.Duration;
import java.time.Period;
import java.time.temporal.ChronoUnit;

/** An interval as the server keeps it: three parts, each with its own sign. */
record Interval(int months, int days, long micros) {
  static final Interval INFINITY =
      new Interval(Integer.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE);
  static final Interval NEGATIVE_INFINITY =
      new Interval(Integer.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE);

  /** A day counts as 24 hours. */
  Duration toDuration() {
    if (months != 0) {
      throw new Mismatch("months have no fixed length");
    }
    return Duration.ofDays(days).plus(micros, ChronoUnit.MICROS);
  }

  Period toPeriod() {
    if (micros != 0) {
      throw new Mismatch("a Period holds no hours, minutes or seconds");
    }
    return Period.of(months / 12, months % 12, days);
  }
}
