package org.postgresql.adba.pgdatatypes;

import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * A {@code daterange}. It is kept as {@code [lower,upper)}. A null bound means that there is none.
 */
public class LocalDateRange extends Bounds<LocalDate> implements Comparable<LocalDateRange> {
  private static final Kind<LocalDate> KIND = Kind.discrete(date -> date.plusDays(1));

  /** The empty range. */
  public LocalDateRange() {
    super(KIND);
  }

  public LocalDateRange(
      @Nullable LocalDate lower,
      @Nullable LocalDate upper,
      boolean lowerInclusive,
      boolean upperInclusive) {
    super(KIND, lower, upper, lowerInclusive, upperInclusive);
  }

  public @Nullable LocalDate getLower() {
    return lower();
  }

  public void setLower(@Nullable LocalDate bound) {
    lower(bound);
  }

  public @Nullable LocalDate getUpper() {
    return upper();
  }

  public void setUpper(@Nullable LocalDate bound) {
    upper(bound);
  }

  @Override
  public int compareTo(LocalDateRange other) {
    return compare(other);
  }
}
