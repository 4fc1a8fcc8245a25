package dev.penstock.type;

import java.util.Objects;

/**
 * Sends an argument through the {@link JsonCodec} whatever its class. Without it, a List of numbers
 * is an SQL array, and a String is taken to be JSON text already. So {@code new Json("a")} is a
 * JSON string, and JSON text needs {@link #ofText}. A result that is read as a Json holds what the
 * JsonCodec makes of it as an Object.
 */
public record Json(Object value) {
  /** Refuses null. For SQL's NULL pass null itself, and for JSON's the String {@code "null"}. */
  public Json {
    Objects.requireNonNull(value, "value");
  }

  /** JSON text, such as <code>{"a": 1}</code>, which is sent as it is and needs no JsonCodec. */
  public static Json ofText(String text) {
    return new Json(new Text(text));
  }

  /** The value of a Json that was made {@link #ofText of text}. */
  public record Text(String text) {
    /** Refuses null. */
    public Text {
      Objects.requireNonNull(text, "text");
    }
  }
}
