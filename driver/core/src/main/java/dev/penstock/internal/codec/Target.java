package dev.penstock.internal.codec;

import java.lang.reflect.Type;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One Java type that values of one PostgreSQL type are read as, NULLs included. */
final class Target {
  final Type javaType;

  /** A value of just this class needs no converting. Null if every value does. */
  private final @Nullable Class<?> unchanged;

  private final Class<?> raw;
  private final Converter converter;

  /** Never fails, since NULL can be read as any class. A value that cannot be fails instead. */
  Target(PgType type, Type javaType) {
    this.javaType = javaType;
    raw = JavaTypes.raw(javaType);
    Type held = raw == Optional.class ? JavaTypes.argument(javaType, Optional.class, 0) : javaType;
    converter = converterOrFailure(type, held);
    boolean plain =
        type.userCodecs.isEmpty()
            && (raw == String.class
                ? type.codec instanceof TextCodec
                : !(type.codec instanceof TextCodec) && NaturalTypes.isScalar(raw));
    unchanged = plain ? JavaTypes.boxed(raw) : null;
  }

  private static Converter converterOrFailure(PgType type, Type javaType) {
    try {
      return Converters.of(type, javaType);
    } catch (Mismatch e) {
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
      throw new Mismatch("it is NULL; use " + JavaTypes.boxed(raw).getSimpleName());
    }
    return raw == Optional.class ? Optional.ofNullable(converted) : converted;
  }
}
