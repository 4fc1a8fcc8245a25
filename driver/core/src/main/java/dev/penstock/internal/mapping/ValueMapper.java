package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.DefaultTypes;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.string.TextCodec;
import dev.penstock.internal.mapping.reflect.JavaTypes;
import java.lang.reflect.Type;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One Java type that values of one PostgreSQL type are read as, NULLs included. */
final class ValueMapper {
  final Type javaType;

  /** A value of just this class needs no converting. Null if every value does. */
  private final @Nullable Class<?> unchanged;

  private final Class<?> raw;
  private final Converter converter;

  /**
   * Never throws: NULL can be read as any class, so a mismatch is reported at the first other
   * value.
   */
  ValueMapper(PgType type, Type javaType) {
    this.javaType = javaType;
    raw = JavaTypes.raw(javaType);
    converter = converterOrFailure(type, JavaTypes.withoutOptional(javaType));
    boolean plain =
        type.userCodecs.isEmpty()
            && (raw == String.class
                ? type.codec instanceof TextCodec
                : !(type.codec instanceof TextCodec) && DefaultTypes.isScalar(raw));
    unchanged = plain ? JavaTypes.boxed(raw) : null;
  }

  private static Converter converterOrFailure(PgType type, Type javaType) {
    try {
      return Converters.of(type, javaType);
    } catch (ConversionException e) {
      return value -> {
        throw e;
      };
    }
  }

  @Nullable Object read(@Nullable Object value) {
    if (value != null && value.getClass() == unchanged) {
      return value;
    }
    Object converted = value == null ? null : converter.convert(value);
    if (converted == null && raw.isPrimitive()) {
      throw new ConversionException(
          "the value is NULL, which a primitive cannot hold",
          "Use " + JavaTypes.boxed(raw).getSimpleName());
    }
    return raw == Optional.class ? Optional.ofNullable(converted) : converted;
  }
}
