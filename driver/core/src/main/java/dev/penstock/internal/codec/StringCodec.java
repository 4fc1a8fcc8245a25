package dev.penstock.internal.codec;

/** A type whose values are kept as the server's text. */
interface StringCodec extends Codec<String> {
  @Override
  default String parse(String text) {
    return text;
  }

  @Override
  default String format(String value) {
    return value;
  }
}
