package dev.penstock.internal.codec.time;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.time.OffsetTime;
import java.time.ZoneOffset;

/** timetz: a time, then its offset in seconds west of Greenwich, the opposite of Java's sign. */
public final class TimeTzCodec implements ScalarCodec<OffsetTime> {
  private static final int OFFSET_LIMIT = 16 * 3600;

  @Override
  public OffsetTime decodeBinary(byte[] data, int at, int length) {
    ConversionException.requireLength(length, 12);
    return OffsetTime.of(
        TimeCodec.ofMicros(Bytes.int64(data, at)),
        ZoneOffset.ofTotalSeconds(-Bytes.int32(data, at + 8)));
  }

  @Override
  public OffsetTime parse(String text) {
    IsoText in = new IsoText(text);
    return OffsetTime.of(
        TimeCodec.ofMicros(in.clockMicros()), ZoneOffset.ofTotalSeconds(in.offsetSeconds()));
  }

  @Override
  public String format(OffsetTime value) {
    return IsoText.clock(TimeCodec.toMicros(value.toLocalTime()))
        + IsoText.offset(value.getOffset());
  }

  @Override
  public OffsetTime accept(Object argument) {
    OffsetTime time = Conversions.to(OffsetTime.class, argument);
    if (Math.abs(time.getOffset().getTotalSeconds()) >= OFFSET_LIMIT) {
      throw new ConversionException(
          "its offset is 16 hours or more, which the server does not allow");
    }
    return time;
  }

  @Override
  public void encode(OffsetTime value, WireBuffer out) {
    out.int64(TimeCodec.toMicros(value.toLocalTime())).int32(-value.getOffset().getTotalSeconds());
  }
}
