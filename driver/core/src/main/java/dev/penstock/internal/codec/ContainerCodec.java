package dev.penstock.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.codec.base.Codec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A type that is made of others. An accepted value may share the argument's arrays, and may hold
 * text that has no binary form, so it is encoded at once, and that may fail.
 *
 * @param <T> the class that holds any value of the type
 */
public abstract class ContainerCodec<T> implements Codec<T> {
  private static final String WHITESPACE = " \t\n\r\u000b\f";

  private final List<PgType> parts;
  private final boolean hasBinary;

  ContainerCodec(List<PgType> parts) {
    this.parts = parts;
    this.hasBinary = parts.stream().allMatch(part -> part.codec.hasBinary());
  }

  /** Whether the server puts an element in quotes, given the characters that mark its container. */
  static boolean needsQuotes(String text, String marks) {
    return text.isEmpty()
        || text.chars()
            .anyMatch(
                c -> c == '"' || c == '\\' || marks.indexOf(c) >= 0 || WHITESPACE.indexOf(c) >= 0);
  }

  /** The text of a value inside a composite or a range. */
  static String formatField(PgType type, @Nullable Object value, String marks) {
    if (value == null) {
      return "";
    }
    String text = type.format(value);
    return needsQuotes(text, marks)
        ? '"' + text.replace("\\", "\\\\").replace("\"", "\"\"") + '"'
        : text;
  }

  /** The types that a value is made of. */
  public final List<PgType> parts() {
    return parts;
  }

  @Override
  public final boolean hasBinary() {
    return hasBinary;
  }

  @Override
  public abstract T decodeText(byte[] data, int at, int length);

  @Override
  public final T parse(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return decodeText(bytes, 0, bytes.length);
  }
}
