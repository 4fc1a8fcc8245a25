package dev.penstock.internal.codec;

import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.math.BigDecimal;
import java.util.Locale;

/** money: a count of the currency's smallest unit. The server does not say what its scale is. */
final class MoneyCodec implements Codec<BigDecimal> {
  private static final String NEGATIVE_MARKS = "-(\u2212";

  private final int scale;

  MoneyCodec(int scale) {
    this.scale = scale;
  }

  @Override
  public BigDecimal decodeBinary(byte[] data, int at, int length) {
    Mismatch.requireLength(length, 8);
    return BigDecimal.valueOf(Bytes.int64(data, at), scale);
  }

  /** Under any lc_monetary the text has every digit of the count, and only the rest varies. */
  @Override
  public BigDecimal parse(String text) {
    StringBuilder digits = new StringBuilder();
    String sign = "";
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= '0' && c <= '9') {
        digits.append(c);
      } else if (NEGATIVE_MARKS.indexOf(c) >= 0) {
        sign = "-";
      }
    }
    return BigDecimal.valueOf(Long.parseLong(sign + digits), scale);
  }

  @Override
  public String format(BigDecimal value) {
    String pattern = "$%,." + scale + "f";
    return (value.signum() < 0 ? "-" : "") + String.format(Locale.US, pattern, value.abs());
  }

  @Override
  public BigDecimal accept(Object argument) {
    BigDecimal amount = Conversions.to(BigDecimal.class, argument);
    try {
      return BigDecimal.valueOf(amount.scaleByPowerOfTen(scale).longValueExact(), scale);
    } catch (ArithmeticException e) {
      throw new Mismatch("the value is out of range or has more than " + scale + " decimal places");
    }
  }

  @Override
  public void encode(BigDecimal value, WireBuffer out) {
    out.int64(value.scaleByPowerOfTen(scale).longValueExact());
  }
}
