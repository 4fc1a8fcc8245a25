package dev.penstock.pgadba;

import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Bit strings as bytes. The last bit is the lowest of the last byte. */
final class Bits {
  private Bits() {}

  static boolean isType(String typeName) {
    return typeName.equals("bit") || typeName.equals("varbit");
  }

  static boolean isArrayType(String typeName) {
    return typeName.equals("bit[]") || typeName.equals("varbit[]");
  }

  static byte @Nullable [] toBytes(@Nullable String bits) {
    if (bits == null) {
      return null;
    }
    byte[] bytes = new byte[(bits.length() + 7) / 8];
    int padding = 8 * bytes.length - bits.length();
    for (int i = 0; i < bits.length(); i++) {
      if (bits.charAt(i) == '1') {
        bytes[(padding + i) / 8] |= (byte) (0x80 >> ((padding + i) % 8));
      }
    }
    return bytes;
  }

  /** The digits of a byte[], or of each in an array or List. Any other value stays as it is. */
  static @Nullable Object toDigits(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      StringBuilder digits = new StringBuilder();
      for (byte each : bytes) {
        digits.append(Integer.toBinaryString(0x100 | (each & 0xff)), 1, 9);
      }
      return digits.toString();
    } else if (value instanceof Object[] several) {
      return Stream.of(several).map(Bits::toDigits).toArray();
    } else if (value instanceof CompletionStage<?> later) {
      return later.thenApply(Bits::toDigits);
    }
    return value instanceof List<?> several ? several.stream().map(Bits::toDigits).toList() : value;
  }
}
