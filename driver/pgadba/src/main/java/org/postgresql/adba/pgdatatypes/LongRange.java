package org.postgresql.adba.pgdatatypes;

import org.jspecify.annotations.Nullable;

/**
 * An {@code int8range}. It is kept as {@code [lower,upper)}. A null bound means that there is none.
 */
public class LongRange extends Bounds<Long> implements Comparable<LongRange> {
  private static final Kind<Long> KIND = Kind.discrete(Math::incrementExact);

  /** The empty range. */
  public LongRange() {
    super(KIND);
  }

  public LongRange(
      @Nullable Long lower, @Nullable Long upper, boolean lowerInclusive, boolean upperInclusive) {
    super(KIND, lower, upper, lowerInclusive, upperInclusive);
  }

  public @Nullable Long getLower() {
    return lower();
  }

  public void setLower(@Nullable Long bound) {
    lower(bound);
  }

  public @Nullable Long getUpper() {
    return upper();
  }

  public void setUpper(@Nullable Long bound) {
    upper(bound);
  }

  @Override
  public int compareTo(LongRange other) {
    return compare(other);
  }
}
