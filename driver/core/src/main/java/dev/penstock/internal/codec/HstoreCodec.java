package dev.penstock.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.wire.WireBuffer;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** hstore: a count of pairs, then each key and value with its length. A value may be NULL. */
final class HstoreCodec implements Codec<Map<String, @Nullable String>> {
  @Override
  public Map<String, @Nullable String> decodeBinary(byte[] data, int at, int length) {
    ByteBuffer in = ByteBuffer.wrap(data, at, length);
    Map<String, @Nullable String> pairs = new LinkedHashMap<>();
    try {
      for (int left = in.getInt(); left > 0; left--) {
        String key = string(in, in.getInt());
        int valueLength = in.getInt();
        pairs.put(key, valueLength < 0 ? null : string(in, valueLength));
      }
    } catch (BufferUnderflowException e) {
      throw new Mismatch("the server's value ends early");
    }
    Mismatch.requireLength(length, in.position() - at);
    return pairs;
  }

  private static String string(ByteBuffer in, int length) {
    int from = in.position();
    in.position(from + length);
    return new String(in.array(), in.arrayOffset() + from, length, UTF_8);
  }

  /** Reads {@code "key"=>"value", "other"=>NULL}. */
  @Override
  public Map<String, @Nullable String> parse(String text) {
    Map<String, @Nullable String> pairs = new LinkedHashMap<>();
    for (int at = 0; at < text.length(); at += ", ".length()) {
      StringBuilder key = new StringBuilder();
      at = unquote(text, at, key) + "=>".length();
      if (text.startsWith("NULL", at)) {
        at += "NULL".length();
        pairs.put(key.toString(), null);
      } else {
        StringBuilder value = new StringBuilder();
        at = unquote(text, at, value);
        pairs.put(key.toString(), value.toString());
      }
    }
    return pairs;
  }

  /** Returns the position after the closing quote. */
  private static int unquote(String text, int opening, StringBuilder out) {
    int at = opening + 1;
    for (; text.charAt(at) != '"'; at++) {
      out.append(text.charAt(text.charAt(at) == '\\' ? ++at : at));
    }
    return at + 1;
  }

  @Override
  public String format(Map<String, @Nullable String> pairs) {
    StringJoiner text = new StringJoiner(", ");
    pairs.forEach((key, value) -> text.add(quote(key) + "=>" + quote(value)));
    return text.toString();
  }

  private static String quote(@Nullable String text) {
    return text == null ? "NULL" : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  @Override
  public Map<String, @Nullable String> accept(Object argument) {
    if (!(argument instanceof Map<?, ?> map)) {
      throw new Mismatch("it takes a Map of Strings");
    }
    Map<String, @Nullable String> pairs = new LinkedHashMap<>();
    map.forEach((key, value) -> pairs.put(checked(key), value == null ? null : checked(value)));
    return pairs;
  }

  private static String checked(@Nullable Object part) {
    if (!(part instanceof String text)) {
      throw new Mismatch("its keys must be Strings, and its values Strings or null");
    } else if (!Unicode.isWellFormed(text)) {
      throw new Mismatch("the text holds half of a surrogate pair");
    }
    return text;
  }

  @Override
  public void encode(Map<String, @Nullable String> pairs, WireBuffer out) {
    out.int32(pairs.size());
    pairs.forEach(
        (key, value) -> {
          write(key, out);
          write(value, out);
        });
  }

  private static void write(@Nullable String text, WireBuffer out) {
    if (text == null) {
      out.int32(-1);
    } else {
      byte[] bytes = text.getBytes(UTF_8);
      out.int32(bytes.length).bytes(bytes);
    }
  }

  @Override
  public int size(Map<String, @Nullable String> pairs) {
    int size = 4;
    for (Map.Entry<String, @Nullable String> pair : pairs.entrySet()) {
      String value = pair.getValue();
      size += 8 + pair.getKey().length() + (value == null ? 0 : value.length());
    }
    return size;
  }
}
