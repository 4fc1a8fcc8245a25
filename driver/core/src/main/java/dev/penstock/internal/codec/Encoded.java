package dev.penstock.internal.codec;

import dev.penstock.internal.wire.WireBuffer;
import org.jspecify.annotations.Nullable;

/** A parameter as a Bind holds it: its length and its bytes. */
final class Encoded {
  private static final int INITIAL_CAPACITY = 128;

  final boolean binary;
  private final byte[] bytes;

  private Encoded(PgType type, @Nullable Object value, boolean binary) {
    WireBuffer out = new WireBuffer(INITIAL_CAPACITY);
    type.write(value, binary, out);
    this.binary = binary;
    this.bytes = out.toByteArray();
  }

  /** In the type's best format, unless the argument holds text that only the server can read. */
  static Encoded of(PgType type, Object argument) {
    Object value = type.accept(argument);
    try {
      return new Encoded(type, value, type.prefersBinary);
    } catch (Mismatch e) {
      return new Encoded(type, value, false);
    }
  }

  int size() {
    return bytes.length;
  }

  void write(WireBuffer out) {
    out.bytes(bytes);
  }
}
