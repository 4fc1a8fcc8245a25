package dev.penstock.internal.codec.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.wire.WireBuffer;

/**
 * One family of types on the wire. Text and binary decode to equal values. Every method but {@link
 * #encode} throws {@link ConversionException} where it cannot be exact.
 *
 * @param <T> the class that holds any value of the type
 */
public interface Codec<T> {
  /** Whether values travel in binary, where there is a choice. */
  default boolean isBinary() {
    return true;
  }

  /** Whether {@link #decodeBinary} and {@link #encode} know the binary form. */
  default boolean hasBinary() {
    return true;
  }

  T decodeBinary(byte[] data, int at, int length);

  default T decodeText(byte[] data, int at, int length) {
    return parse(new String(data, at, length, UTF_8));
  }

  /** Reads the server's text, under any session setting that leaves it unambiguous. */
  T parse(String text);

  /** The server's text for a value under its default settings, in UTC. */
  String format(T value);

  void encode(T value, WireBuffer out);

  /** Roughly how many bytes a value takes, for the limit on queued work. */
  default int size(T value) {
    return 16;
  }
}
