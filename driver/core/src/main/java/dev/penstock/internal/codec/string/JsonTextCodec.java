package dev.penstock.internal.codec.string;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.wire.WireBuffer;

/** json and jsonb, as their text. In binary, jsonb puts a version number before it. */
public final class JsonTextCodec extends TextCodec {
  private static final int VERSION = 1;

  private final boolean versioned;

  public JsonTextCodec(boolean versioned) {
    this.versioned = versioned;
  }

  @Override
  public String decodeBinary(byte[] data, int at, int length) {
    if (!versioned) {
      return decodeText(data, at, length);
    } else if (length == 0 || data[at] != VERSION) {
      throw ConversionException.malformed();
    }
    return decodeText(data, at + 1, length - 1);
  }

  @Override
  public void encode(String value, WireBuffer out) {
    super.encode(value, versioned ? out.int8(VERSION) : out);
  }
}
