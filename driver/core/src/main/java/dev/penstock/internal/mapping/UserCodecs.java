package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.DefaultTypes;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.string.JsonTextCodec;
import dev.penstock.internal.codec.string.TextCodec;
import dev.penstock.type.TypeCodec;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Chooses among the application's codecs, and calls them. */
final class UserCodecs {
  private UserCodecs() {}

  /** The codec for this type and a class that passes the test, if there is one. */
  private static @Nullable TypeCodec<?> find(PgType type, Predicate<Class<?>> wanted) {
    for (TypeCodec<?> codec : type.userCodecs) {
      if (wanted.test(codec.javaType())) {
        return codec;
      }
    }
    if (!type.parts().isEmpty() || type.codec instanceof JsonTextCodec) {
      return null;
    }
    // A domain's column is described as its base type, and a parameter is often inferred as text,
    // so the name that a codec goes by may never be seen.
    TypeCodec<?> found = null;
    for (TypeCodec<?> codec : type.settings.codecs()) {
      if (wanted.test(codec.javaType())
          && !DefaultTypes.isScalar(codec.javaType())
          && (type.codec instanceof TextCodec
              || type.settings.builtIn.find(codec.typeName()) == null)) {
        if (found == null) {
          found = codec;
        } else if (found.javaType() == codec.javaType()) {
          throw new ConversionException(
              "its class has a codec for %s and one for %s, and either may be meant"
                  .formatted(found.typeName(), codec.typeName()),
              "Register one for " + type);
        }
      }
    }
    return found;
  }

  static @Nullable Converter reader(PgType type, Class<?> target) {
    TypeCodec<?> codec = find(type, javaType -> javaType == target);
    if (codec == null) {
      return null;
    }
    return value -> {
      String text = type.format(value);
      try {
        return codec.parse().apply(text);
      } catch (Throwable e) {
        throw ConversionException.thrownBy("the TypeCodec for " + codec.typeName(), e);
      }
    };
  }

  /** An argument's text for a type, or null if no codec goes with the two. */
  static @Nullable String format(PgType type, Object argument) {
    TypeCodec<?> codec = find(type, handles(ArgumentSnapshot.classOf(argument)));
    if (codec != null && argument instanceof ArgumentSnapshot snapshot) {
      return Objects.requireNonNull(snapshot.texts().get(codec)).get();
    }
    return codec == null ? null : format(codec, argument);
  }

  static boolean canFormat(PgType type, Object argument) {
    return serves(type, ArgumentSnapshot.classOf(argument));
  }

  static boolean serves(PgType type, Class<?> given) {
    return type.settings.hasCodecs() && find(type, handles(given)) != null;
  }

  private static Predicate<Class<?>> handles(Class<?> given) {
    return javaType -> javaType.isAssignableFrom(given);
  }

  static <T> String format(TypeCodec<T> codec, Object argument) {
    try {
      return Objects.requireNonNull(codec.format().apply(codec.javaType().cast(argument)));
    } catch (Throwable e) {
      throw ConversionException.thrownBy("the TypeCodec for " + codec.typeName(), e);
    }
  }
}
