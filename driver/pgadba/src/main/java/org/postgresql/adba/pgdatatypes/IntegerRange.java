package org.postgresql.adba.pgdatatypes;

import org.jspecify.annotations.Nullable;

/**
 * An {@code int4range}. It is kept as {@code [lower,upper)}. A null bound means that there is none.
 */
public class IntegerRange extends Bounds<Integer> implements Comparable<IntegerRange> {
  private static final Kind<Integer> KIND = Kind.discrete(Math::incrementExact);

  /** The empty range. */
  public IntegerRange() {
    super(KIND);
  }

  public IntegerRange(
      @Nullable Integer lower,
      @Nullable Integer upper,
      boolean lowerInclusive,
      boolean upperInclusive) {
    super(KIND, lower, upper, lowerInclusive, upperInclusive);
  }

  public @Nullable Integer getLower() {
    return lower();
  }

  public void setLower(@Nullable Integer bound) {
    lower(bound);
  }

  public @Nullable Integer getUpper() {
    return upper();
  }

  public void setUpper(@Nullable Integer bound) {
    upper(bound);
  }

  @Override
  public int compareTo(IntegerRange other) {
    return compare(other);
  }
}
