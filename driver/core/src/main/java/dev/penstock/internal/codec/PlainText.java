package dev.penstock.internal.codec;

import java.lang.reflect.Type;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The spellings that the server and the codecs read alike, under any setting. */
final class PlainText {
  private static final String DATE = "(?!0+-)\\d{4,7}-\\d\\d-\\d\\d";
  private static final String CLOCK = "([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d{1,6})?";
  private static final String TIME = "(" + CLOCK + "|24:00:00)";
  private static final String OFFSET = "[+-](0\\d|1[0-5])(:[0-5]\\d){0,2}";
  private static final String INTEGER = "-?\\d+";
  private static final String DECIMAL = "[+-]?\\d+(\\.\\d+)?|NaN|-?Infinity";

  private static final Map<Integer, Pattern> SPELLINGS =
      Map.ofEntries(
          spelling(Oids.BOOL, "t|f|true|false"),
          spelling(Oids.INT2, INTEGER),
          spelling(Oids.INT4, INTEGER),
          spelling(Oids.INT8, INTEGER),
          spelling(Oids.NUMERIC, DECIMAL),
          spelling(Oids.BIT, "[01]*"),
          spelling(Oids.VARBIT, "[01]*"),
          spelling(Oids.MACADDR, "\\p{XDigit}{2}(:\\p{XDigit}{2}){5}"),
          spelling(Oids.MACADDR8, "\\p{XDigit}{2}(:\\p{XDigit}{2}){7}"),
          spelling(Oids.UUID, "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}"),
          spelling(Oids.DATE, "-?infinity|" + DATE + "( BC)?"),
          spelling(Oids.TIME, TIME),
          spelling(Oids.TIMETZ, TIME + OFFSET),
          spelling(Oids.TIMESTAMP, "-?infinity|" + DATE + " " + CLOCK + "( BC)?"),
          spelling(Oids.TIMESTAMPTZ, "-?infinity|" + DATE + " " + CLOCK + OFFSET + "( BC)?"));

  private PlainText() {}

  private static Map.Entry<Integer, Pattern> spelling(int oid, String regex) {
    return Map.entry(oid, Pattern.compile(regex));
  }

  /** Whether the type has a plain spelling, and this text is not in it. */
  static boolean rulesOut(PgType type, String text) {
    Pattern spelling = SPELLINGS.get(type.baseOid());
    return spelling != null && !spelling.matcher(text).matches();
  }

  /** Whether a Java type's values, or its elements, are sent as text that only the server reads. */
  static boolean needsServer(PgType type, Type javaType) {
    Class<?> raw = JavaTypes.raw(javaType);
    if (type.codec instanceof TextCodec) {
      return false;
    } else if (UserCodecs.serves(type, raw)) {
      return true;
    } else if (raw == Optional.class) {
      return needsServer(type, JavaTypes.argument(javaType, Optional.class, 0));
    } else if (type.codec instanceof ArrayCodec array && ArrayReader.isSequence(raw)) {
      return needsServer(array.element, JavaTypes.item(javaType));
    }
    return CharSequence.class.isAssignableFrom(raw) && !SPELLINGS.containsKey(type.baseOid());
  }

  /** Reads an application's text as the server would. */
  static Object parse(PgType type, String text) {
    if (SPELLINGS.containsKey(type.baseOid()) && !rulesOut(type, text)) {
      try {
        return type.codec.accept(type.decode(text));
      } catch (Mismatch e) {
        throw new Mismatch("the text is no valid " + type.getName());
      }
    }
    throw new Mismatch(
        "only the server can read that text as %s; use CopyTarget.asCsv(), or the type's own class"
            .formatted(type.getName()));
  }
}
