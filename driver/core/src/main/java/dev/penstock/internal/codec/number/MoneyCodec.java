package dev.penstock.internal.codec.number;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.math.BigDecimal;
import java.util.List;

/** money: a count of the currency's smallest unit. Its scale and text depend on lc_monetary. */
public final class MoneyCodec implements ScalarCodec<BigDecimal> {
  private static final String NEGATIVE_MARKS = "-(\u2212";

  public final MoneyFormat format;
  private final int scale;

  public MoneyCodec(MoneyFormat format) {
    this.format = format;
    this.scale = format.scale;
  }

  @Override
  public BigDecimal decodeBinary(byte[] data, int at, int length) {
    ConversionException.requireLength(length, 8);
    return BigDecimal.valueOf(Bytes.int64(data, at), scale);
  }

  @Override
  public BigDecimal parse(String text) {
    BigDecimal amount = format.read(text);
    return amount != null ? amount : parseForeign(text);
  }

  /**
   * Reads text that was printed under another lc_monetary than the one that was looked up, as after
   * a script's SET LOCAL. Only three digits at the end could be a group as well as a fraction.
   */
  private static BigDecimal parseForeign(String text) {
    List<String> runs = MoneyFormat.digitRuns(text);
    int places = runs.size() == 1 ? 0 : runs.get(runs.size() - 1).length();
    if (places > 2) {
      throw new ConversionException(
          "lc_monetary changed while the SQL ran, so the amount's decimal places are unknown",
          "Cast it to numeric, or run the query by itself");
    }
    boolean negative = text.chars().anyMatch(c -> NEGATIVE_MARKS.indexOf(c) >= 0);
    return new BigDecimal((negative ? "-" : "") + String.join("", runs)).movePointLeft(places);
  }

  @Override
  public String format(BigDecimal value) {
    return format.spell(value);
  }

  @Override
  public BigDecimal accept(Object argument) {
    BigDecimal amount = Conversions.to(BigDecimal.class, argument);
    try {
      return BigDecimal.valueOf(amount.scaleByPowerOfTen(scale).longValueExact(), scale);
    } catch (ArithmeticException e) {
      throw new ConversionException(
          "the value is out of range or has more than " + scale + " decimal places",
          "Round it with setScale(" + scale + ", ...)");
    }
  }

  @Override
  public void encode(BigDecimal value, WireBuffer out) {
    out.int64(value.scaleByPowerOfTen(scale).longValueExact());
  }
}
