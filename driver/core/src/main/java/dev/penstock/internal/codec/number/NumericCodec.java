package dev.penstock.internal.codec.number;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.Numbers;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.stream.LongStream;

/**
 * numeric: a BigDecimal, or a Double for NaN and the infinities. In binary it is a digit count, the
 * first digit's weight, a sign and the display scale, then digits in base 10,000.
 */
public final class NumericCodec implements ScalarCodec<Number> {
  private static final int NEGATIVE = 0x4000;
  private static final int NAN = 0xC000;
  private static final int INFINITY = 0xD000;
  private static final int NEGATIVE_INFINITY = 0xF000;
  private static final int MAX_SCALE = 16_383;
  private static final int MAX_INTEGER_DIGITS = 131_072;
  private static final int DIGITS_IN_A_LONG = 4;
  private static final int DECIMALS_IN_A_LONG = 18;
  private static final long[] TEN_TO_THE =
      LongStream.iterate(1, power -> 10 * power).limit(DECIMALS_IN_A_LONG + 1).toArray();

  @Override
  public Number decodeBinary(byte[] data, int at, int length) {
    int count = length < 8 ? 0 : Bytes.int16(data, at) & 0xffff;
    ConversionException.requireLength(length, 8 + 2 * count);
    int sign = Bytes.int16(data, at + 4) & 0xffff;
    return switch (sign) {
      case NAN -> Double.NaN;
      case INFINITY -> Double.POSITIVE_INFINITY;
      case NEGATIVE_INFINITY -> Double.NEGATIVE_INFINITY;
      default -> decodeFinite(data, at, count, sign == NEGATIVE);
    };
  }

  private static BigDecimal decodeFinite(byte[] data, int at, int count, boolean negative) {
    int scale = Bytes.int16(data, at + 6);
    // How many decimals the digits run past the display scale; negative if zeros were left out.
    int padding = 4 * (count - 1 - Bytes.int16(data, at + 2)) - scale;
    if (count > 0 && padding < 4 && 4 * count - padding <= DECIMALS_IN_A_LONG) {
      long last = Bytes.int16(data, at + 6 + 2 * count);
      long unscaled =
          smallDigits(data, at + 8, count - 1) * TEN_TO_THE[4 - padding]
              + (padding < 0 ? last * TEN_TO_THE[-padding] : last / TEN_TO_THE[padding]);
      return BigDecimal.valueOf(negative ? -unscaled : unscaled, scale);
    }
    BigInteger digits = digits(data, at + 8, count);
    return new BigDecimal(negative ? digits.negate() : digits, scale + padding)
        .setScale(scale, RoundingMode.UNNECESSARY);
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
    Number number = Numbers.parse(text);
    return number instanceof BigDecimal decimal ? inRange(decimal) : number;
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
    return inRange(Conversions.to(BigDecimal.class, number));
  }

  /** An exponent takes few characters, but its digits would fill the heap. */
  private static BigDecimal inRange(BigDecimal decimal) {
    if (decimal.scale() > MAX_SCALE
        || (long) decimal.precision() - decimal.scale() > MAX_INTEGER_DIGITS) {
      throw ConversionException.outOfRange();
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
    int count = (decimal.precision() + padding + 3) / 4;
    out.int16(count)
        .int16(count - 1 - (decimal.scale() + padding) / 4)
        .int16(decimal.signum() < 0 ? NEGATIVE : 0)
        .int16(Math.max(decimal.scale(), 0));
    if (decimal.precision() <= DECIMALS_IN_A_LONG) {
      long unscaled = decimal.scaleByPowerOfTen(decimal.scale()).longValue();
      encodeDigits(Math.abs(unscaled), padding, count, out);
    } else {
      encodeDigits(decimal.unscaledValue().abs() + "0".repeat(padding), count, out);
    }
  }

  // Only the last digit is padded, since the whole might then overflow.
  private static void encodeDigits(long unscaled, int padding, int count, WireBuffer out) {
    long head = unscaled / TEN_TO_THE[4 - padding];
    for (int i = count - 2; i >= 0; i--) {
      out.int16((int) (head / TEN_TO_THE[4 * i] % 10_000));
    }
    out.int16((int) (unscaled % TEN_TO_THE[4 - padding] * TEN_TO_THE[padding]));
  }

  private static void encodeDigits(String text, int count, WireBuffer out) {
    for (int end = text.length() - 4 * (count - 1); end <= text.length(); end += 4) {
      out.int16(Integer.parseInt(text, Math.max(end - 4, 0), end, 10));
    }
  }

  @Override
  public int size(Number value) {
    return 16 + (value instanceof BigDecimal decimal ? decimal.precision() / 2 : 0);
  }
}
