package dev.penstock.type;

import java.util.Objects;

/**
 * Sends an argument through the {@link JsonCodec} whatever its class. Without it, a List of numbers
 * is an SQL array, and a String is taken to be JSON text already. A result that is read as a Json
 * holds what the JsonCodec makes of it as an Object.
 */
public record Json(Object value) {
  /** Refuses null. For SQL's NULL pass null itself, and for JSON's the String {@code "null"}. */
  public Json {
    Objects.requireNonNull(value, "value");
  }
}
