package dev.penstock.internal.codec.time;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.time.LocalTime;

/** time: microseconds since midnight. Java has no 24:00, so LocalTime.MAX stands for it. */
public final class TimeCodec implements ScalarCodec<LocalTime> {
  static LocalTime ofMicros(long micros) {
    return micros == IsoText.MICROS_PER_DAY ? LocalTime.MAX : LocalTime.ofNanoOfDay(micros * 1000);
  }

  static long toMicros(LocalTime time) {
    return IsoText.roundToMicros(time.toNanoOfDay());
  }

  @Override
  public LocalTime decodeBinary(byte[] data, int at, int length) {
    ConversionException.requireLength(length, 8);
    return ofMicros(Bytes.int64(data, at));
  }

  @Override
  public LocalTime parse(String text) {
    return ofMicros(new IsoText(text).clockMicros());
  }

  @Override
  public String format(LocalTime value) {
    return IsoText.clock(toMicros(value));
  }

  @Override
  public LocalTime accept(Object argument) {
    return Conversions.to(LocalTime.class, argument);
  }

  @Override
  public void encode(LocalTime value, WireBuffer out) {
    out.int64(toMicros(value));
  }
}
