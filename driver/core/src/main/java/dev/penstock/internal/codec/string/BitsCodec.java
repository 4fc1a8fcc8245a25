package dev.penstock.internal.codec.string;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.StringCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;

/** bit and varbit, as a String of 0 and 1. In binary: a count, then the bits from the left. */
public final class BitsCodec implements StringCodec {
  @Override
  public String decodeBinary(byte[] data, int at, int length) {
    int count = length < 4 ? 0 : Math.max(Bytes.int32(data, at), 0);
    ConversionException.requireLength(length, 4 + (int) ((count + 7L) / 8));
    char[] bits = new char[count];
    for (int i = 0; i < count; i++) {
      bits[i] = (data[at + 4 + i / 8] & (0x80 >> (i % 8))) == 0 ? '0' : '1';
    }
    return new String(bits);
  }

  @Override
  public String accept(Object argument) {
    if (argument instanceof Boolean bit) {
      return bit ? "1" : "0";
    } else if (argument instanceof boolean[] bits) {
      StringBuilder text = new StringBuilder(bits.length);
      for (boolean bit : bits) {
        text.append(bit ? '1' : '0');
      }
      return text.toString();
    } else if (argument instanceof String text
        && text.chars().allMatch(c -> c == '0' || c == '1')) {
      return text;
    }
    throw new ConversionException(
        "the SQL expects a bit string", "Pass a Boolean, a boolean[], or a String of 0 and 1");
  }

  @Override
  public void encode(String value, WireBuffer out) {
    byte[] packed = new byte[(value.length() + 7) / 8];
    for (int i = 0; i < value.length(); i++) {
      if (value.charAt(i) == '1') {
        packed[i / 8] |= (byte) (0x80 >> (i % 8));
      }
    }
    out.int32(value.length()).bytes(packed);
  }

  @Override
  public int size(String value) {
    return 4 + value.length() / 8;
  }
}
