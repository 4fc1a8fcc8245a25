package dev.penstock.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.wire.WireBuffer;
import java.util.List;

/**
 * One family of types on the wire. Text and binary decode to equal values. Every method but {@link
 * #encode} throws {@link Mismatch} where it cannot be exact.
 *
 * @param <T> the class that holds any value of the type
 */
interface Codec<T> {
  /** Whether values travel in binary, where there is a choice. */
  default boolean isBinary() {
    return true;
  }

  /** Whether {@link #decodeBinary} and {@link #encode} know the binary form. */
  default boolean hasBinary() {
    return true;
  }

  /** The types that a value is made of. */
  default List<PgType> parts() {
    return List.of();
  }

  T decodeBinary(byte[] data, int at, int length);

  default T decodeText(byte[] data, int at, int length) {
    return parse(new String(data, at, length, UTF_8));
  }

  /** Reads the server's text, under any session setting that leaves it unambiguous. */
  T parse(String text);

  /** The server's text for a value under its default settings, in UTC. */
  String format(T value);

  /** Turns an argument into an immutable value that {@link #encode} cannot fail on. */
  T accept(Object argument);

  void encode(T value, WireBuffer out);

  /** Roughly what a value weighs in a queue. */
  default int size(T value) {
    return 16;
  }
}
