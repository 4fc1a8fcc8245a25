package dev.penstock.internal.codec.time;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.time.LocalDate;

/** date: days since 2000-01-01, with the extreme integers as the infinities. */
public final class DateCodec implements ScalarCodec<LocalDate> {
  static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();
  static final LocalDate FIRST = LocalDate.of(-4713, 11, 24);
  private static final LocalDate LAST = LocalDate.of(5_874_897, 12, 31);

  @Override
  public LocalDate decodeBinary(byte[] data, int at, int length) {
    ConversionException.requireLength(length, 4);
    int days = Bytes.int32(data, at);
    return switch (days) {
      case Integer.MAX_VALUE -> LocalDate.MAX;
      case Integer.MIN_VALUE -> LocalDate.MIN;
      default -> LocalDate.ofEpochDay(EPOCH_DAY + days);
    };
  }

  @Override
  public LocalDate parse(String text) {
    if (text.endsWith("infinity")) {
      return text.startsWith("-") ? LocalDate.MIN : LocalDate.MAX;
    }
    return new IsoText(text).date();
  }

  @Override
  public String format(LocalDate value) {
    if (isInfinite(value)) {
      return value.getYear() > 0 ? "infinity" : "-infinity";
    }
    return IsoText.date(value, "");
  }

  @Override
  public LocalDate accept(Object argument) {
    LocalDate date = Conversions.to(LocalDate.class, argument);
    if ((date.isBefore(FIRST) || date.isAfter(LAST)) && !isInfinite(date)) {
      throw ConversionException.outOfRange();
    }
    return date;
  }

  @Override
  public void encode(LocalDate value, WireBuffer out) {
    if (isInfinite(value)) {
      out.int32(value.getYear() > 0 ? Integer.MAX_VALUE : Integer.MIN_VALUE);
    } else {
      out.int32((int) (value.toEpochDay() - EPOCH_DAY));
    }
  }

  private static boolean isInfinite(LocalDate date) {
    return date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN);
  }
}
