package dev.penstock.internal.codec;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.codec.vector.VectorCodec;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The literals that the server and the codecs parse alike under any session setting. A String in
 * such a form can be sent in a binary COPY.
 */
public final class CanonicalText {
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

  private CanonicalText() {}

  private static Map.Entry<Integer, Pattern> spelling(int oid, String regex) {
    return Map.entry(oid, Pattern.compile(regex));
  }

  /** Whether the type has a canonical form, and this text is not in it. */
  public static boolean rulesOut(PgType type, String text) {
    Pattern spelling = SPELLINGS.get(type.baseOid());
    return spelling != null && !spelling.matcher(text).matches();
  }

  /** Whether the driver can read the type's canonical text as the server would. */
  public static boolean exists(PgType type) {
    return SPELLINGS.containsKey(type.baseOid());
  }

  /** Reads an application's text as the server would. */
  static Object parse(PgType type, String text) {
    if (type.codec instanceof VectorCodec<?> || (exists(type) && !rulesOut(type, text))) {
      try {
        return ((ScalarCodec<?>) type.codec).accept(type.decode(text));
      } catch (ConversionException e) {
        throw new ConversionException("the text is not a valid " + type.getName());
      }
    }
    throw new ConversionException(
        "a binary COPY needs the driver to parse that text as %s, and only the server can"
            .formatted(type.getName()),
        "Use CopyTarget.asCsv(), or the Java class for that type");
  }
}
