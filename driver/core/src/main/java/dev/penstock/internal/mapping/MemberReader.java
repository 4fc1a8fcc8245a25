package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.Primitive;
import org.jspecify.annotations.Nullable;

/** Reads the value for one member of an object from a row. */
interface MemberReader {
  /** Reads from the value whose length is at an offset. */
  @Nullable Object read(byte[] data, int offset, long rowNumber);

  /** Whether the value at an offset is just this primitive, in binary, and not NULL. */
  default boolean holds(Primitive wanted, byte[] data, int offset) {
    return false;
  }
}
