package dev.penstock.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row, which stays valid and may be shared among threads. A name is matched exactly, or else
 * ignoring case. Indexes count from 0. NULL is null, or an error for a primitive class.
 */
public interface Row {
  /** The names of the columns, in order. */
  List<String> columns();

  /** A column's value as the given class. */
  <T> @Nullable T get(String column, Class<T> type);

  /** A column's value as the given class. */
  <T> @Nullable T get(int index, Class<T> type);

  /** A column's value as its type's default class. */
  default @Nullable Object get(String column) {
    return get(column, Object.class);
  }

  /** A column's value as its type's default class. */
  default @Nullable Object get(int index) {
    return get(index, Object.class);
  }

  /** An array, of SQL or of JSON, as a list of the given class. */
  <T> @Nullable List<T> getList(String column, Class<T> elementType);

  /** An array, of SQL or of JSON, as a list of the given class. */
  <T> @Nullable List<T> getList(int index, Class<T> elementType);
}
