package dev.penstock.internal.codec.base;

/** A type whose values are kept as the server's text. */
public interface StringCodec extends ScalarCodec<String> {
  @Override
  default String parse(String text) {
    return text;
  }

  @Override
  default String format(String value) {
    return value;
  }
}
