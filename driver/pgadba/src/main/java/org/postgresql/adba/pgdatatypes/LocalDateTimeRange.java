package org.postgresql.adba.pgdatatypes;

import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** A {@code tsrange}. A null bound means that there is none. */
public class LocalDateTimeRange extends Bounds<LocalDateTime>
    implements Comparable<LocalDateTimeRange> {
  private static final Kind<LocalDateTime> KIND = Kind.continuous(time -> time);

  /** The empty range. */
  public LocalDateTimeRange() {
    super(KIND);
  }

  public LocalDateTimeRange(
      @Nullable LocalDateTime lower,
      @Nullable LocalDateTime upper,
      boolean lowerInclusive,
      boolean upperInclusive) {
    super(KIND, lower, upper, lowerInclusive, upperInclusive);
  }

  public @Nullable LocalDateTime getLower() {
    return lower();
  }

  public void setLower(@Nullable LocalDateTime bound) {
    lower(bound);
  }

  public @Nullable LocalDateTime getUpper() {
    return upper();
  }

  public void setUpper(@Nullable LocalDateTime bound) {
    upper(bound);
  }

  @Override
  public int compareTo(LocalDateTimeRange other) {
    return compare(other);
  }
}
