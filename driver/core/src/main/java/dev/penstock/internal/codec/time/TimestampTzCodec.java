package dev.penstock.internal.codec.time;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;

/** timestamptz: a timestamp in UTC. The server keeps no offset, so every value reads in UTC. */
public final class TimestampTzCodec implements ScalarCodec<OffsetDateTime> {
  private static OffsetDateTime ofMicros(long micros) {
    if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
      return micros > 0 ? OffsetDateTime.MAX : OffsetDateTime.MIN;
    }
    return TimestampCodec.ofMicros(micros).atOffset(ZoneOffset.UTC);
  }

  private static long toMicros(OffsetDateTime value) {
    return TimestampCodec.toMicros(value.toLocalDateTime(), value.getOffset());
  }

  @Override
  public OffsetDateTime decodeBinary(byte[] data, int at, int length) {
    ConversionException.requireLength(length, 8);
    return ofMicros(Bytes.int64(data, at));
  }

  @Override
  public OffsetDateTime parse(String text) {
    if (text.endsWith("infinity")) {
      return text.startsWith("-") ? OffsetDateTime.MIN : OffsetDateTime.MAX;
    }
    IsoText in = new IsoText(text);
    return in.dateTime().minusSeconds(in.offsetSeconds()).atOffset(ZoneOffset.UTC);
  }

  @Override
  public String format(OffsetDateTime value) {
    return TimestampCodec.formatMicros(toMicros(value), "+00");
  }

  @Override
  public OffsetDateTime accept(Object argument) {
    OffsetDateTime value = Conversions.to(OffsetDateTime.class, argument);
    toMicros(value); // checks the range
    return value;
  }

  @Override
  public void encode(OffsetDateTime value, WireBuffer out) {
    out.int64(toMicros(value));
  }
}
