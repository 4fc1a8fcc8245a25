package dev.penstock.type;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Period;
import java.time.temporal.ChronoUnit;

/**
 * An interval as the server keeps it: three parts, each with its own sign. Two intervals are equal
 * if their parts are, so a day does not equal 24 hours as it does in SQL.
 */
public record Interval(int months, int days, long micros) {
  /** The interval {@code infinity} of PostgreSQL 17 and later. */
  public static final Interval INFINITY =
      new Interval(Integer.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE);

  /** The interval {@code -infinity} of PostgreSQL 17 and later. */
  public static final Interval NEGATIVE_INFINITY =
      new Interval(Integer.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE);

  /**
   * An interval with no months or days, rounded to microseconds as the server rounds a literal.
   *
   * @throws ArithmeticException if the duration is too long
   */
  public static Interval of(Duration duration) {
    BigDecimal micros =
        BigDecimal.valueOf(duration.toSeconds(), -6)
            .add(BigDecimal.valueOf(duration.toNanosPart(), 3));
    return new Interval(0, 0, micros.setScale(0, RoundingMode.HALF_EVEN).longValueExact());
  }

  /**
   * An interval of months and days.
   *
   * @throws ArithmeticException if the period is too long
   */
  @SuppressWarnings("JavaPeriodGetDays") // the months are taken beside the days
  public static Interval of(Period period) {
    return new Interval(Math.toIntExact(period.toTotalMonths()), period.getDays(), 0);
  }

  /**
   * The same span, with a day counted as 24 hours.
   *
   * @throws ArithmeticException if there are months
   */
  public Duration toDuration() {
    if (months != 0) {
      throw new ArithmeticException("months have no fixed length");
    }
    return Duration.ofDays(days).plus(micros, ChronoUnit.MICROS);
  }

  /**
   * The same span in years, months and days.
   *
   * @throws ArithmeticException if there are microseconds
   */
  public Period toPeriod() {
    if (micros != 0) {
      throw new ArithmeticException("a Period holds no hours, minutes or seconds");
    }
    return Period.of(months / 12, months % 12, days);
  }
}
