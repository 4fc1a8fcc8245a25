package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.base.ConversionException;
import org.jspecify.annotations.Nullable;

/** Turns a codec's value into the class that was asked for. Thread-safe. */
@FunctionalInterface
interface Converter {
  /**
   * The result is null for a null of JSON's.
   *
   * @throws ConversionException if the class cannot hold the value exactly
   */
  @Nullable Object convert(Object value);
}
