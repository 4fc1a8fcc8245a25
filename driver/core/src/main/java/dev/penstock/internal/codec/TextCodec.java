package dev.penstock.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.wire.WireBuffer;

/** The character types, and any type with no codec of its own. */
class TextCodec implements StringCodec {
  /** For the types whose binary form is their text. */
  static final TextCodec CHARACTERS = new TextCodec();

  /** For the types whose binary form is unknown, or that have none. */
  static final TextCodec OPAQUE =
      new TextCodec() {
        @Override
        public boolean hasBinary() {
          return false;
        }

        @Override
        public String decodeBinary(byte[] data, int at, int length) {
          throw new Mismatch("the server sent it in binary; use a cursor that is not BINARY");
        }
      };

  static String checked(String text) {
    if (!Unicode.isWellFormed(text)) {
      throw new Mismatch("the text holds half of a surrogate pair");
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
    int oid = NaturalTypes.ofClass(argument.getClass());
    if (oid == Oids.INFERRED) {
      throw new Mismatch(
          "the server takes it as text, which that class has none of; cast it to the type that is"
              + " meant, as in $1::jsonb or $1::text[], or register a TypeCodec");
    }
    Codec<Object> own = TypeSettings.DEFAULT.builtIn.get(oid).valueCodec();
    return own.format(own.accept(argument));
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
