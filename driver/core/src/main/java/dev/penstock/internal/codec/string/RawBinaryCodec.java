package dev.penstock.internal.codec.string;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.WireBuffer;
import java.util.Arrays;

/** A custom type that binaryTransferEnable names: a byte[] in binary, and a String in text. */
public final class RawBinaryCodec implements ScalarCodec<Object> {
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
    throw new ConversionException(
        "binaryTransferEnable lists its type, so it comes as bytes that the driver cannot turn into text",
        "Read it as byte[], or cast it to text in the query");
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
