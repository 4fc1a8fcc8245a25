package org.postgresql.adba.pgdatatypes;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** A {@code numrange}. A null bound means that there is none. */
public class NumericRange extends Bounds<BigDecimal> implements Comparable<NumericRange> {
  private static final Kind<BigDecimal> KIND = Kind.continuous(BigDecimal::stripTrailingZeros);

  /** The empty range. */
  public NumericRange() {
    super(KIND);
  }

  public NumericRange(
      @Nullable BigDecimal lower,
      @Nullable BigDecimal upper,
      boolean lowerInclusive,
      boolean upperInclusive) {
    super(KIND, lower, upper, lowerInclusive, upperInclusive);
  }

  public @Nullable BigDecimal getLower() {
    return lower();
  }

  public void setLower(@Nullable BigDecimal bound) {
    lower(bound);
  }

  public @Nullable BigDecimal getUpper() {
    return upper();
  }

  public void setUpper(@Nullable BigDecimal bound) {
    upper(bound);
  }

  @Override
  public int compareTo(NumericRange other) {
    return compare(other);
  }
}
