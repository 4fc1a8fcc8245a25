package dev.penstock.internal.codec.vector;

/**
 * IEEE 754 floats of 16 bits: a sign, 5 bits of exponent and 10 of fraction. Java 20 has these
 * built in.
 */
final class HalfFloats {
  /** From here up, a float rounds to infinity. The largest half is 65,504. */
  static final float OVERFLOW = 65_520;

  private static final int FRACTION_BITS = 10;
  private static final int LEAST_EXPONENT = -14;

  private HalfFloats() {}

  /** For a finite half. The server stores no other. */
  static float toFloat(short half) {
    int steps = Math.max((half >> FRACTION_BITS & 0x1f) - 1, 0);
    int significand = (half & 0x7fff) - (steps << FRACTION_BITS);
    float magnitude = Math.scalb((float) significand, steps + LEAST_EXPONENT - FRACTION_BITS);
    return half < 0 ? -magnitude : magnitude;
  }

  /**
   * Rounds to the nearest half, and a tie to the even one. The magnitude must be below {@link
   * #OVERFLOW}.
   */
  static int fromFloat(float value) {
    int exponent = Math.max(Math.getExponent(value), LEAST_EXPONENT);
    int significand = (int) Math.rint(Math.scalb(Math.abs(value), FRACTION_BITS - exponent));
    // Adding lets the leading bit, and any carry from rounding, raise the exponent.
    int magnitude = ((exponent - LEAST_EXPONENT) << FRACTION_BITS) + significand;
    return (Float.floatToRawIntBits(value) >>> 16 & 0x8000) | magnitude;
  }
}
