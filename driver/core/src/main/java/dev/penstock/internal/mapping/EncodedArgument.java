package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.wire.WireBuffer;
import org.jspecify.annotations.Nullable;

/** A parameter as a Bind holds it: its length and its bytes. */
final class EncodedArgument {
  private static final int INITIAL_CAPACITY = 128;

  final boolean binary;
  private final byte[] bytes;

  private EncodedArgument(PgType type, @Nullable Object value, boolean binary) {
    WireBuffer out = new WireBuffer(INITIAL_CAPACITY);
    type.write(value, binary, out);
    this.binary = binary;
    this.bytes = out.toByteArray();
  }

  /** In the type's best format, unless the argument holds text that only the server can read. */
  static EncodedArgument of(PgType type, Object argument) {
    Object value = ArgumentValues.of(type, argument);
    try {
      return new EncodedArgument(type, value, type.prefersBinary);
    } catch (ConversionException e) {
      return new EncodedArgument(type, value, false);
    }
  }

  Object decode(PgType type) {
    return type.decode(bytes, 4, bytes.length - 4, binary);
  }

  int size() {
    return bytes.length;
  }

  void write(WireBuffer out) {
    out.bytes(bytes);
  }
}
