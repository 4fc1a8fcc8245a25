package dev.penstock.internal.codec;

import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.time.OffsetTime;
import java.time.ZoneOffset;

/** timetz: a time, then its offset in seconds west of Greenwich, the opposite of Java's sign. */
final class TimeTzCodec implements Codec<OffsetTime> {
  private static final int OFFSET_LIMIT = 16 * 3600;

  @Override
  public OffsetTime decodeBinary(byte[] data, int at, int length) {
    Mismatch.requireLength(length, 12);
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
      throw new Mismatch("the server takes offsets under 16 hours");
    }
    return time;
  }

  @Override
  public void encode(OffsetTime value, WireBuffer out) {
    out.int64(TimeCodec.toMicros(value.toLocalTime())).int32(-value.getOffset().getTotalSeconds());
  }
}
