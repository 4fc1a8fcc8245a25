package dev.penstock.internal.codec.time;

import static dev.penstock.internal.codec.time.IsoText.MICROS_PER_DAY;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;

/** timestamp: microseconds since 2000-01-01, with the extreme integers as the infinities. */
public final class TimestampCodec implements ScalarCodec<LocalDateTime> {
  private static final long FIRST = DateCodec.FIRST.toEpochDay() - DateCodec.EPOCH_DAY;
  private static final long END = LocalDate.of(294_277, 1, 1).toEpochDay() - DateCodec.EPOCH_DAY;

  static LocalDateTime ofMicros(long micros) {
    if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
      return micros > 0 ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    return LocalDateTime.of(
        LocalDate.ofEpochDay(DateCodec.EPOCH_DAY + Math.floorDiv(micros, MICROS_PER_DAY)),
        LocalTime.ofNanoOfDay(Math.floorMod(micros, MICROS_PER_DAY) * 1000));
  }

  /** The microseconds of a local time at an offset, which the infinities ignore. */
  static long toMicros(LocalDateTime local, ZoneOffset offset) {
    if (local.equals(LocalDateTime.MAX) || local.equals(LocalDateTime.MIN)) {
      return local.getYear() > 0 ? Long.MAX_VALUE : Long.MIN_VALUE;
    }
    long time =
        TimeCodec.toMicros(local.toLocalTime())
            - offset.getTotalSeconds() * IsoText.MICROS_PER_SECOND;
    long day =
        local.toLocalDate().toEpochDay()
            - DateCodec.EPOCH_DAY
            + Math.floorDiv(time, MICROS_PER_DAY);
    if (day < FIRST || day >= END) {
      throw ConversionException.outOfRange();
    }
    return day * MICROS_PER_DAY + Math.floorMod(time, MICROS_PER_DAY);
  }

  static String formatMicros(long micros, String offset) {
    if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
      return micros > 0 ? "infinity" : "-infinity";
    }
    String time = IsoText.clock(Math.floorMod(micros, MICROS_PER_DAY));
    return IsoText.date(ofMicros(micros).toLocalDate(), " " + time + offset);
  }

  @Override
  public LocalDateTime decodeBinary(byte[] data, int at, int length) {
    ConversionException.requireLength(length, 8);
    return ofMicros(Bytes.int64(data, at));
  }

  @Override
  public LocalDateTime parse(String text) {
    if (text.endsWith("infinity")) {
      return text.startsWith("-") ? LocalDateTime.MIN : LocalDateTime.MAX;
    }
    return new IsoText(text).dateTime();
  }

  @Override
  public String format(LocalDateTime value) {
    return formatMicros(toMicros(value, ZoneOffset.UTC), "");
  }

  @Override
  public LocalDateTime accept(Object argument) {
    LocalDateTime value = Conversions.to(LocalDateTime.class, argument);
    toMicros(value, ZoneOffset.UTC); // checks the range
    return value;
  }

  @Override
  public void encode(LocalDateTime value, WireBuffer out) {
    out.int64(toMicros(value, ZoneOffset.UTC));
  }
}
