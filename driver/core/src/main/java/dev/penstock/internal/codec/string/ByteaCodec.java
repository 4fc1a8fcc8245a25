package dev.penstock.internal.codec.string;

import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.WireBuffer;
import java.util.Arrays;
import java.util.HexFormat;

/** bytea. Its text is hex, or octal escapes under {@code bytea_output = escape}. */
public final class ByteaCodec implements ScalarCodec<byte[]> {
  @Override
  public byte[] decodeBinary(byte[] data, int at, int length) {
    return Arrays.copyOfRange(data, at, at + length);
  }

  @Override
  public byte[] parse(String text) {
    if (text.startsWith("\\x")) {
      return HexFormat.of().parseHex(text, 2, text.length());
    }
    byte[] bytes = new byte[text.length()];
    int count = 0;
    for (int i = 0; i < text.length(); count++) {
      if (text.charAt(i) != '\\') {
        bytes[count] = (byte) text.charAt(i++);
      } else if (text.charAt(i + 1) == '\\') {
        bytes[count] = '\\';
        i += 2;
      } else {
        bytes[count] = (byte) Integer.parseInt(text, i + 1, i + 4, 8);
        i += 4;
      }
    }
    return Arrays.copyOf(bytes, count);
  }

  @Override
  public String format(byte[] value) {
    return "\\x" + HexFormat.of().formatHex(value);
  }

  @Override
  public byte[] accept(Object argument) {
    return Conversions.to(byte[].class, argument).clone();
  }

  @Override
  public void encode(byte[] value, WireBuffer out) {
    out.bytes(value);
  }

  @Override
  public int size(byte[] value) {
    return value.length;
  }
}
