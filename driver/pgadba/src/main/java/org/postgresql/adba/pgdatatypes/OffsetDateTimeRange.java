package org.postgresql.adba.pgdatatypes;

import dev.penstock.pgadba.TimeText;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * A {@code tstzrange}. The server returns its bounds in UTC. A null bound means that there is none.
 */
public class OffsetDateTimeRange extends Bounds<OffsetDateTime>
    implements Comparable<OffsetDateTimeRange> {
  private static final Kind<OffsetDateTime> KIND =
      Kind.continuous(
          time -> TimeText.isInfinite(time) ? time : time.withOffsetSameInstant(ZoneOffset.UTC));

  /** The empty range. */
  public OffsetDateTimeRange() {
    super(KIND);
  }

  public OffsetDateTimeRange(
      @Nullable OffsetDateTime lower,
      @Nullable OffsetDateTime upper,
      boolean lowerInclusive,
      boolean upperInclusive) {
    super(KIND, lower, upper, lowerInclusive, upperInclusive);
  }

  public @Nullable OffsetDateTime getLower() {
    return lower();
  }

  public void setLower(@Nullable OffsetDateTime bound) {
    lower(bound);
  }

  public @Nullable OffsetDateTime getUpper() {
    return upper();
  }

  public void setUpper(@Nullable OffsetDateTime bound) {
    upper(bound);
  }

  @Override
  public int compareTo(OffsetDateTimeRange other) {
    return compare(other);
  }
}
