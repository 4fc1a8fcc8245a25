package dev.penstock.internal.codec;

import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/**
 * numeric: a BigDecimal, or a Double for NaN and the infinities. In binary it is a digit count, the
 * first digit's weight, a sign and the display scale, then digits in base 10,000.
 */
final class NumericCodec implements Codec<Number> {
  private static final int NEGATIVE = 0x4000;
  private static final int NAN = 0xC000;
  private static final int INFINITY = 0xD000;
  private static final int NEGATIVE_INFINITY = 0xF000;
  private static final int MAX_SCALE = 16_383;
  private static final int MAX_INTEGER_DIGITS = 131_072;
  private static final int DIGITS_IN_A_LONG = 4;

  @Override
  public Number decodeBinary(byte[] data, int at, int length) {
    int count = length < 8 ? 0 : Bytes.int16(data, at) & 0xffff;
    Mismatch.requireLength(length, 8 + 2 * count);
    int sign = Bytes.int16(data, at + 4) & 0xffff;
    return switch (sign) {
      case NAN -> Double.NaN;
      case INFINITY -> Double.POSITIVE_INFINITY;
      case NEGATIVE_INFINITY -> Double.NEGATIVE_INFINITY;
      default -> {
        int scale = 4 * (count - 1 - Bytes.int16(data, at + 2));
        BigDecimal magnitude =
            count <= DIGITS_IN_A_LONG
                ? BigDecimal.valueOf(smallDigits(data, at + 8, count), scale)
                : new BigDecimal(digits(data, at + 8, count), scale);
        yield (sign == NEGATIVE ? magnitude.negate() : magnitude)
            .setScale(Bytes.int16(data, at + 6), RoundingMode.UNNECESSARY);
      }
    };
  }

  private static long smallDigits(byte[] data, int at, int count) {
    long value = 0;
    for (int i = 0; i < count; i++) {
      value = value * 10_000 + Bytes.int16(data, at + 2 * i);
    }
    return value;
  }

  // Halving keeps a number of 100,000 digits from taking quadratic time.
  private static BigInteger digits(byte[] data, int at, int count) {
    if (count <= DIGITS_IN_A_LONG) {
      return BigInteger.valueOf(smallDigits(data, at, count));
    }
    int low = count / 2;
    return digits(data, at, count - low)
        .multiply(BigInteger.TEN.pow(4 * low))
        .add(digits(data, at + 2 * (count - low), low));
  }

  @Override
  public Number parse(String text) {
    return Numbers.parse(text);
  }

  @Override
  public String format(Number value) {
    return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
  }

  @Override
  public Number accept(Object argument) {
    Number number = Conversions.to(Number.class, argument);
    if (!Numbers.isFinite(number)) {
      return number.doubleValue();
    }
    BigDecimal decimal = Conversions.to(BigDecimal.class, number);
    if (decimal.scale() > MAX_SCALE
        || (long) decimal.precision() - decimal.scale() > MAX_INTEGER_DIGITS) {
      throw Mismatch.outOfRange();
    }
    return decimal;
  }

  @Override
  public void encode(Number value, WireBuffer out) {
    if (!(value instanceof BigDecimal decimal)) {
      double special = value.doubleValue();
      int sign = Double.isNaN(special) ? NAN : special > 0 ? INFINITY : NEGATIVE_INFINITY;
      out.int32(0).int16(sign).int16(0);
      return;
    }
    // Pad on the right so that the decimal point falls between two base-10,000 digits.
    int padding = Math.floorMod(-decimal.scale(), 4);
    String text = decimal.unscaledValue().abs() + "0".repeat(padding);
    int count = (text.length() + 3) / 4;
    out.int16(count)
        .int16(count - 1 - (decimal.scale() + padding) / 4)
        .int16(decimal.signum() < 0 ? NEGATIVE : 0)
        .int16(Math.max(decimal.scale(), 0));
    for (int end = text.length() - 4 * (count - 1); end <= text.length(); end += 4) {
      out.int16(Integer.parseInt(text, Math.max(end - 4, 0), end, 10));
    }
  }

  @Override
  public int size(Number value) {
    return 16 + (value instanceof BigDecimal decimal ? decimal.precision() / 2 : 0);
  }
}
