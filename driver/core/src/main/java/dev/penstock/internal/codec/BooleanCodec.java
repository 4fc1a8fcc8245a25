package dev.penstock.internal.codec;

import dev.penstock.internal.wire.WireBuffer;

/** bool. */
final class BooleanCodec implements Codec<Boolean> {
  @Override
  public Boolean decodeBinary(byte[] data, int at, int length) {
    Mismatch.requireLength(length, 1);
    return data[at] != 0;
  }

  @Override
  public Boolean parse(String text) {
    return Conversions.to(Boolean.class, text);
  }

  @Override
  public String format(Boolean value) {
    return value ? "t" : "f";
  }

  @Override
  public Boolean accept(Object argument) {
    return Conversions.to(Boolean.class, argument);
  }

  @Override
  public void encode(Boolean value, WireBuffer out) {
    out.int8(value ? 1 : 0);
  }
}
