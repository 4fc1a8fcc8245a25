package dev.penstock.type;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Turns objects into the text of json and jsonb values, and back. It must be thread-safe. */
public interface JsonCodec {
  /** The JSON text of a value. */
  String toJson(Object value);

  /** A value of the given type, which may be generic, or null for JSON's null. */
  @Nullable Object fromJson(String json, Type type);
}
