package dev.penstock.r2dbc;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Treats a value and an array of such values, with any number of dimensions, alike. */
final class Elements {
  private Elements() {}

  /** The class of the innermost elements. A byte[] is one value. */
  static Class<?> classOf(Class<?> type) {
    return type.isArray() && type != byte[].class ? classOf(type.componentType()) : type;
  }

  /** The class with the same dimensions and other elements. */
  static Class<?> replace(Class<?> type, Class<?> element) {
    return classOf(type) == type ? element : replace(type.componentType(), element).arrayType();
  }

  /** A copy whose elements, except for nulls, are converted to the given class. */
  static @Nullable Object map(
      @Nullable Object value, Class<?> element, Function<Object, Object> conversion) {
    if (!(value instanceof Object[] given)) {
      return value == null ? null : conversion.apply(value);
    }
    Class<?> component = replace(given.getClass(), element).componentType();
    @Nullable Object[] converted = (Object[]) Array.newInstance(component, given.length);
    Arrays.setAll(converted, i -> map(given[i], element, conversion));
    return converted;
  }

  /** The innermost elements that are not null. */
  static Stream<Object> stream(@Nullable Object value) {
    return value instanceof Object[] array
        ? Stream.of(array).flatMap(Elements::stream)
        : Stream.ofNullable(value);
  }
}
