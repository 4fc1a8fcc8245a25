package dev.penstock.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.wire.WireBuffer;

/** The character types, and any type with no codec of its own. */
class TextCodec implements Codec<String> {
  @Override
  public boolean isBinary() {
    return false;
  }

  @Override
  public String decodeBinary(byte[] data, int at, int length) {
    throw new Mismatch("the server sent it in binary; use a cursor that is not BINARY");
  }

  @Override
  public String parse(String text) {
    return text;
  }

  @Override
  public String format(String value) {
    return value;
  }

  @Override
  public String accept(Object argument) {
    if (!(argument instanceof CharSequence || argument instanceof Character)) {
      return PgType.ofValue(argument).textOf(argument);
    }
    String text = argument.toString();
    if (!Unicode.isWellFormed(text)) {
      throw new Mismatch("the text holds half of a surrogate pair");
    }
    return text;
  }

  @Override
  public void encode(String value, WireBuffer out) {
    out.bytes(value.getBytes(UTF_8));
  }

  @Override
  public int size(String value) {
    return value.length();
  }

  /** bit, whose text is a string of 0 and 1. */
  static final class Bits extends TextCodec {
    @Override
    public String accept(Object argument) {
      if (argument instanceof Boolean bit) {
        return bit ? "1" : "0";
      } else if (argument instanceof String bits && bits.matches("[01]*")) {
        return bits;
      }
      throw new Mismatch("it takes a Boolean, or a String of 0 and 1");
    }
  }
}
