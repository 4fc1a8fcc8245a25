package dev.penstock.type;

import java.util.Objects;
import java.util.function.Function;

/**
 * Maps a class of the application's to a PostgreSQL type by way of the type's text, also inside
 * arrays, ranges and composites. Neither function sees a NULL.
 *
 * @param typeName the type's name as in {@code pg_type}, with or without its schema
 * @param <T> the application's class
 */
public record TypeCodec<T>(
    String typeName,
    Class<T> javaType,
    Function<String, ? extends T> parse,
    Function<? super T, String> format) {
  /** Refuses nulls. */
  public TypeCodec {
    Objects.requireNonNull(typeName, "typeName");
    Objects.requireNonNull(javaType, "javaType");
    Objects.requireNonNull(parse, "parse");
    Objects.requireNonNull(format, "format");
  }
}
