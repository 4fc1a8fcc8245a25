package dev.penstock.internal.codec.string;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.codec.base.ValueReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** hstore: a count of pairs, then each key and value with its length. A value may be NULL. */
public final class HstoreCodec implements ScalarCodec<Map<String, @Nullable String>> {

  @Override
  public Map<String, @Nullable String> decodeBinary(byte[] data, int at, int length) {
    ValueReader in = new ValueReader(data, at, length);
    Map<String, @Nullable String> pairs = new LinkedHashMap<>();
    for (int left = in.count(); left > 0; left--) {
      if (!(in.value(TextCodec.CHARACTERS) instanceof String key)) {
        throw ConversionException.malformed();
      }
      pairs.put(key, (String) in.value(TextCodec.CHARACTERS));
    }
    in.expectEnd();
    return pairs;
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
      throw new ConversionException("the SQL expects an hstore", "Pass a Map of Strings");
    }
    Map<String, @Nullable String> pairs = new LinkedHashMap<>();
    map.forEach((key, value) -> pairs.put(checked(key), value == null ? null : checked(value)));
    return pairs;
  }

  private static String checked(@Nullable Object part) {
    if (!(part instanceof String text)) {
      throw new ConversionException(
          "an hstore holds only text", "Use Strings as keys, and Strings or null as values");
    }
    return TextCodec.checked(text);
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
      return;
    }
    int mark = out.reserveLength();
    out.utf8(text);
    out.endValue(mark);
  }
}
