package dev.penstock.internal.codec.other;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.WireBuffer;

/** bool. */
public final class BooleanCodec implements ScalarCodec<Boolean> {
  @Override
  public Boolean decodeBinary(byte[] data, int at, int length) {
    ConversionException.requireLength(length, 1);
    return data[at] != 0;
  }

  @Override
  public Boolean decodeText(byte[] data, int at, int length) {
    return parse(data, at, length);
  }

  public static boolean parse(byte[] data, int at, int length) {
    return (length == 1 && (data[at] == 't' || data[at] == 'f'))
        ? data[at] == 't'
        : Conversions.to(Boolean.class, new String(data, at, length, UTF_8));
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
