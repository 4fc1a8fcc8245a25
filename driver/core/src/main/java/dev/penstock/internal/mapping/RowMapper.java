package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.base.ConversionException;
import org.jspecify.annotations.Nullable;

/**
 * Makes an object of a row. Thread-safe.
 *
 * @param <T> the class of the objects
 */
@FunctionalInterface
public interface RowMapper<T> {
  /**
   * Reads the row whose first value is at an offset, and keeps no reference to its bytes.
   *
   * @param rowNumber from 1, for errors
   * @throws ConversionException if a value does not fit
   */
  @Nullable T map(byte[] data, int at, long rowNumber);
}
