package dev.penstock.internal.codec.other;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.util.UUID;

/** uuid. */
public final class UuidCodec implements ScalarCodec<UUID> {
  @Override
  public UUID decodeBinary(byte[] data, int at, int length) {
    ConversionException.requireLength(length, 16);
    return new UUID(Bytes.int64(data, at), Bytes.int64(data, at + 8));
  }

  @Override
  public UUID parse(String text) {
    return UUID.fromString(text);
  }

  @Override
  public String format(UUID value) {
    return value.toString();
  }

  @Override
  public UUID accept(Object argument) {
    return Conversions.to(UUID.class, argument);
  }

  @Override
  public void encode(UUID value, WireBuffer out) {
    out.int64(value.getMostSignificantBits()).int64(value.getLeastSignificantBits());
  }
}
