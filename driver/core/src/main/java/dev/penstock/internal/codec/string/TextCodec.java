package dev.penstock.internal.codec.string;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.StringCodec;
import dev.penstock.internal.wire.Unicode;
import dev.penstock.internal.wire.WireBuffer;

/** The character types, and any type with no codec of its own. */
public class TextCodec implements StringCodec {
  /** For the types whose binary form is their text. */
  public static final TextCodec CHARACTERS = new TextCodec();

  /** For the types whose binary form is unknown, or that have none. */
  public static final TextCodec OPAQUE =
      new TextCodec() {
        @Override
        public boolean hasBinary() {
          return false;
        }

        @Override
        public String decodeBinary(byte[] data, int at, int length) {
          throw new ConversionException(
              "the server sent it in a binary form that the driver does not know",
              "Use a cursor that is not BINARY");
        }
      };

  public static String checked(String text) {
    if (!Unicode.isWellFormed(text)) {
      throw new ConversionException(
          "the text holds half of a surrogate pair, which UTF-8 cannot encode",
          "Check that it was not cut in the middle of a character");
    }
    return text;
  }

  @Override
  public boolean isBinary() {
    return false;
  }

  @Override
  public String decodeBinary(byte[] data, int at, int length) {
    return decodeText(data, at, length);
  }

  @Override
  public String decodeText(byte[] data, int at, int length) {
    return new String(data, at, length, UTF_8);
  }

  @Override
  public String accept(Object argument) {
    if (argument instanceof CharSequence
        || argument instanceof Character
        || argument instanceof Boolean) {
      // The server too casts a bool to true or false, though it prints one as t or f.
      return checked(argument.toString());
    } else if (argument instanceof Enum<?> constant) {
      return constant.name();
    }
    throw new ConversionException(
        "the server expects text here, and the driver does not know how to write that class as text");
  }

  @Override
  public void encode(String value, WireBuffer out) {
    out.utf8(value);
  }

  @Override
  public int size(String value) {
    return value.length();
  }
}
