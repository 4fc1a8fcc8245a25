package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.CompositeCodec;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.string.JsonTextCodec;
import dev.penstock.internal.mapping.reflect.Wrapper;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Decides where a {@link Wrapper} maps as the value in it, and converts it there. */
final class Wrappers {
  private Wrappers() {}

  /** The class as a wrapper, or null. For JSON and composites it is an object with one member. */
  static @Nullable Wrapper find(PgType type, Class<?> javaType) {
    boolean holdsObjects =
        type.codec instanceof JsonTextCodec
            || type.codec instanceof CompositeCodec
            || type.oid == Oids.RECORD;
    return holdsObjects ? null : Wrapper.of(javaType);
  }

  static Converter reader(Wrapper wrapper, PgType type, Type target) {
    ValueMapper inner = new ValueMapper(type, wrapper.valueType(target));
    return value -> {
      Object held = inner.read(value);
      return held == null ? null : wrapper.wrap(held);
    };
  }

  /** The value in a wrapper, or in a snapshot of one. */
  static @Nullable Object unwrap(Wrapper wrapper, Object argument) {
    return argument instanceof ArgumentSnapshot snapshot
        ? snapshot.members().get(0)
        : wrapper.unwrap(argument);
  }
}
