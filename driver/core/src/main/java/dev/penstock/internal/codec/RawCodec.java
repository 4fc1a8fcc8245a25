package dev.penstock.internal.codec;

import dev.penstock.internal.wire.WireBuffer;
import java.util.Arrays;

/** A custom type that binaryTransferEnable names: a byte[] in binary, and a String in text. */
final class RawCodec implements Codec<Object> {
  @Override
  public Object decodeBinary(byte[] data, int at, int length) {
    return Arrays.copyOfRange(data, at, at + length);
  }

  @Override
  public Object parse(String text) {
    return text;
  }

  @Override
  public String format(Object value) {
    if (value instanceof String text) {
      return text;
    }
    throw new Mismatch(
        "binaryTransferEnable makes it binary, and its text cannot be had from that");
  }

  @Override
  public Object accept(Object argument) {
    return Conversions.to(byte[].class, argument);
  }

  @Override
  public void encode(Object value, WireBuffer out) {
    out.bytes((byte[]) value);
  }
}
