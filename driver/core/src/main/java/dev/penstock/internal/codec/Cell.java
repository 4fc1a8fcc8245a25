package dev.penstock.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.wire.Bytes;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Reads one column as one Java type, with short cuts for the commonest pairs. */
final class Cell {
  private final ResultColumn column;
  private final Target target;

  /** The record component that it fills, as errors name it, or null for a whole row. */
  private final @Nullable String component;

  /** The primitive that the column's values are, if they need no converting. */
  private final @Nullable Primitive primitive;

  private final boolean isString;
  private final boolean isInteger;
  private final boolean isLong;

  Cell(ResultColumn column, Type javaType, @Nullable String component) {
    this.column = column;
    this.target = new Target(column.type, javaType);
    this.component = component;
    boolean plain = column.type.userCodecs.isEmpty();
    primitive = plain && column.binary ? Primitive.of(column.type) : null;
    isString = plain && javaType == String.class && TextCodec.CHARACTERS.equals(column.type.codec);
    Class<?> boxed = JavaTypes.boxed(JavaTypes.raw(javaType));
    isInteger = primitive == Primitive.INT && boxed == Integer.class;
    isLong = primitive == Primitive.LONG && boxed == Long.class;
  }

  /** Whether the value at an offset is just this primitive, in binary, and not NULL. */
  boolean holds(Primitive wanted, byte[] data, int offset) {
    return primitive == wanted && Bytes.int32(data, offset) == wanted.width;
  }

  @Nullable Object read(byte[] data, int offset, long rowNumber) {
    int length = Bytes.int32(data, offset);
    if (isString && length >= 0) {
      return new String(data, offset + 4, length, UTF_8);
    } else if (isInteger && length == Integer.BYTES) {
      return Bytes.int32(data, offset + 4);
    } else if (isLong && length == Long.BYTES) {
      return Bytes.int64(data, offset + 4);
    }
    try {
      return target.read(column.decode(data, offset));
    } catch (Mismatch e) {
      throw length < 0 ? isNull(rowNumber) : cannotRead(rowNumber, e);
    }
  }

  private ClassCastException cannotRead(long rowNumber, Mismatch reason) {
    String where = (component == null ? "" : " for " + component) + " in row " + rowNumber;
    return column.cannotRead(target.javaType, where, reason);
  }

  private ClassCastException isNull(long rowNumber) {
    Class<?> type = JavaTypes.raw(target.javaType);
    return new ClassCastException(
        "Column %s is NULL in row %s, but %s %s %s. Use %s, or coalesce in the query."
            .formatted(
                column.name(),
                rowNumber,
                component == null ? "it is read as" : component + " is",
                type == int.class ? "an" : "a",
                type,
                JavaTypes.boxed(type).getSimpleName()));
  }
}
