package dev.penstock.internal.codec.base;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * The shortest decimal that is nearer to a finite Float or Double than to its neighbours, as the
 * server prints it. Before JDK 19, {@code toString} sometimes gives more digits.
 */
public final class ShortestDecimal {
  private static final BigDecimal HALF = new BigDecimal("0.5");

  /** The powers of ten that a double holds exactly. */
  private static final double[] TEN_TO_THE =
      DoubleStream.iterate(1, power -> 10 * power).limit(23).toArray();

  private ShortestDecimal() {}

  public static BigDecimal of(Number floating) {
    BigDecimal quick = floating instanceof Float single ? ofOrdinaryFloat(single) : null;
    return quick != null ? quick : search(floating);
  }

  /**
   * Works in doubles, which have 29 bits to spare, since a vector has thousands of floats to print.
   * Returns null where their rounding could matter, and for very large or small values.
   */
  private static @Nullable BigDecimal ofOrdinaryFloat(float value) {
    float magnitude = Math.abs(value);
    double halfGap = Math.ulp(magnitude) / 2.0;
    boolean isPowerOfTwo = Math.ulp(Math.nextDown(magnitude)) < Math.ulp(magnitude);
    if (magnitude < 1e-12 || magnitude >= 1e7 || isPowerOfTwo) {
      return null;
    }
    for (int scale = 0; scale < TEN_TO_THE.length; scale++) {
      double scaled = magnitude * TEN_TO_THE[scale];
      double digits = Math.rint(scaled);
      double error = Math.abs(digits - scaled);
      double allowed = halfGap * TEN_TO_THE[scale];
      double doubt = 4 * Math.ulp(scaled);
      if (error < allowed + doubt) {
        boolean isClear = error < allowed - doubt && error < 0.5 - doubt;
        return isClear ? BigDecimal.valueOf((long) Math.copySign(digits, value), scale) : null;
      }
    }
    return null;
  }

  private static BigDecimal search(Number floating) {
    double magnitude = Math.abs(floating.doubleValue());
    boolean single = floating instanceof Float;
    double gapAbove = single ? Math.ulp((float) magnitude) : Math.ulp(magnitude);
    double below = single ? Math.nextDown((float) magnitude) : Math.nextDown(magnitude);
    BigDecimal exact = new BigDecimal(magnitude);
    BigDecimal low = exact.add(new BigDecimal(below)).multiply(HALF);
    BigDecimal high = exact.add(new BigDecimal(gapAbove).multiply(HALF));
    // Java's own digits are nearly always right, so the search starts at their number.
    int digits = new BigDecimal(floating.toString()).stripTrailingZeros().precision();
    BigDecimal shortest = between(low, high, exact, digits);
    while (shortest == null) {
      shortest = between(low, high, exact, ++digits);
    }
    for (BigDecimal shorter = shortest;
        shorter != null;
        shorter = --digits == 0 ? null : between(low, high, exact, digits)) {
      shortest = shorter;
    }
    BigDecimal plain = shortest.scale() < 0 ? shortest.setScale(0) : shortest;
    return floating.doubleValue() < 0 ? plain.negate() : plain;
  }

  /**
   * The decimal of this many digits that is nearest to a value and lies between two bounds, if any.
   */
  private static @Nullable BigDecimal between(
      BigDecimal low, BigDecimal high, BigDecimal exact, int digits) {
    BigDecimal rounded = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
    if (rounded.compareTo(low) <= 0) {
      // At a power of two there is more room above than below.
      rounded = exact.round(new MathContext(digits, RoundingMode.UP));
    }
    return rounded.compareTo(low) > 0 && rounded.compareTo(high) < 0 ? rounded : null;
  }
}
