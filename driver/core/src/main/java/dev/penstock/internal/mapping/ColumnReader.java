package dev.penstock.internal.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.codec.Primitive;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.string.TextCodec;
import dev.penstock.internal.mapping.reflect.JavaTypes;
import dev.penstock.internal.wire.Bytes;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Reads one column as one Java type, with short cuts for the commonest pairs. */
final class ColumnReader implements MemberReader {
  private final ResultColumn column;
  private final ValueMapper target;

  /** The record component that it fills, as errors name it, or null for a whole row. */
  private final @Nullable String component;

  /** The primitive that the column's values are, if they need no converting. */
  private final @Nullable Primitive primitive;

  private final boolean isString;
  private final boolean isInteger;
  private final boolean isLong;

  ColumnReader(ResultColumn column, Type javaType, @Nullable String component) {
    this.column = column;
    this.target = new ValueMapper(column.type, javaType);
    this.component = component;
    boolean plain = column.type.userCodecs.isEmpty();
    primitive = plain && column.binary ? Primitive.of(column.type) : null;
    isString = plain && javaType == String.class && TextCodec.CHARACTERS.equals(column.type.codec);
    Class<?> boxed = JavaTypes.boxed(JavaTypes.raw(javaType));
    isInteger = primitive == Primitive.INT && boxed == Integer.class;
    isLong = primitive == Primitive.LONG && boxed == Long.class;
  }

  @Override
  public boolean holds(Primitive wanted, byte[] data, int offset) {
    return primitive == wanted && Bytes.int32(data, offset) == wanted.width;
  }

  @Override
  public @Nullable Object read(byte[] data, int offset, long rowNumber) {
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
    } catch (ConversionException e) {
      throw length < 0 ? isNull(rowNumber) : cannotRead(rowNumber, e);
    }
  }

  private ConversionException cannotRead(long rowNumber, ConversionException reason) {
    String where = (component == null ? "" : " for " + component) + " in row " + rowNumber;
    return column.cannotRead(target.javaType, where, reason);
  }

  private ConversionException isNull(long rowNumber) {
    Class<?> type = JavaTypes.raw(target.javaType);
    String problem =
        "Column %s is NULL in row %s, but %s %s %s"
            .formatted(
                column.name(),
                rowNumber,
                component == null ? "it is read as" : component + " is",
                type == int.class ? "an" : "a",
                type);
    return new ConversionException(
            problem, "Use " + JavaTypes.boxed(type).getSimpleName() + ", or coalesce in the query")
        .about(null);
  }
}
