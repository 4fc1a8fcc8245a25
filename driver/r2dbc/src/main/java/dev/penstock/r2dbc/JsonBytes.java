package dev.penstock.r2dbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.mapping.ResultColumn;
import io.r2dbc.spi.Blob;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * JSON that is read as bytes is its text in UTF-8. The JSON mapper would instead take an array of
 * numbers, or a string in Base64, for the bytes.
 */
final class JsonBytes {
  private JsonBytes() {}

  static boolean isAsked(ResultColumn column, Class<?> type) {
    return isBytes(type)
        ? column.typeName().equals("json") || column.typeName().equals("jsonb")
        : isArrayOfBytes(type)
            && (column.typeName().equals("json[]") || column.typeName().equals("jsonb[]"));
  }

  private static boolean isBytes(Class<?> type) {
    return type == byte[].class || type == ByteBuffer.class || type == Blob.class;
  }

  private static boolean isArrayOfBytes(Class<?> type) {
    return type.isArray()
        && (isBytes(type.componentType()) || isArrayOfBytes(type.componentType()));
  }

  /** String, or an array of it with as many dimensions as are asked for. */
  static Class<?> textClassFor(Class<?> type) {
    return isBytes(type) ? String.class : textClassFor(type.componentType()).arrayType();
  }

  /** Converts a value of the {@link #textClassFor text's class}. */
  static @Nullable Object of(@Nullable Object text, Class<?> type) {
    if (text instanceof Object[] texts) {
      Object[] elements = (Object[]) Array.newInstance(type.componentType(), texts.length);
      Arrays.setAll(elements, i -> of(texts[i], type.componentType()));
      return elements;
    } else if (text instanceof String json) {
      byte[] bytes = json.getBytes(UTF_8);
      if (type == byte[].class) {
        return bytes;
      }
      return type == Blob.class ? Lobs.blob(bytes) : ByteBuffer.wrap(bytes);
    }
    return null;
  }
}
