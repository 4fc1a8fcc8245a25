package dev.penstock.internal.database;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.codec.Parameters;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.protocol.Failures;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A statement and its frozen arguments.
 *
 * @param defect why it cannot be sent, if it cannot
 */
record Sql(String text, Parameters parameters, @Nullable PenstockException defect) {
  private static final Pattern SCHEMA_CHANGE = Pattern.compile("(?i)\\b(alter|drop)\\b");

  static Sql of(String text, @Nullable Object[] arguments, TypeSettings types) {
    try {
      requireSendable(text);
      return new Sql(text, bind(text, arguments, types), null);
    } catch (ClassCastException e) {
      return new Sql(text, new Parameters(), unsendable(e, text));
    } catch (PenstockException e) {
      return new Sql(text, new Parameters(), e);
    }
  }

  static void requireSendable(String text) {
    PenstockException defect = Failures.inSql(text);
    if (defect != null) {
      throw defect;
    }
  }

  /** Throws ClassCastException for a value that cannot be sent, or else PenstockException. */
  static Parameters bind(String text, @Nullable Object[] arguments, TypeSettings types) {
    int count = arguments.length;
    if (count > Parameters.MAX_COUNT) {
      String message = "A statement takes at most 65535 arguments, but got %s. Pass a List as one.";
      throw Failures.of(Failures.LIMIT_EXCEEDED, message.formatted(count), text, null);
    }
    Parameters parameters = new Parameters(types);
    for (int i = 0; i < count; i++) {
      parameters.set(i, arguments[i], null);
    }
    // The server would take a spare argument without a word.
    if (count > 0 && !mentions(text, count)) {
      String message = "The statement got %s argument%s but has no $%s: %s";
      throw Failures.of(
          Failures.UNSET_PARAMETER,
          message.formatted(count, count == 1 ? "" : "s", count, text),
          text,
          null);
    }
    PenstockException tooLarge = Failures.inParameters(parameters, text);
    if (tooLarge != null) {
      throw tooLarge;
    }
    return parameters;
  }

  /** Whether anything looks like this placeholder or a later one, which the server then misses. */
  private static boolean mentions(String text, int placeholder) {
    for (int at = text.lastIndexOf('$'); at >= 0; at = text.lastIndexOf('$', at - 1)) {
      int number = 0;
      for (int i = at + 1; i < text.length() && Character.isDigit(text.charAt(i)); i++) {
        number = 10 * number + Character.digit(text.charAt(i), 10);
        if (number >= placeholder) {
          return true;
        }
      }
    }
    return false;
  }

  static PenstockException unsendable(ClassCastException unfit, String text) {
    return Failures.of(
        Failures.BAD_VALUE, String.valueOf(unfit.getMessage()), text, unfit.getCause());
  }

  static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  /** Whether a script or utility statement could outdate cached statements. */
  static boolean mayChangeSchema(String text) {
    return SCHEMA_CHANGE.matcher(text).find();
  }

  /** Never the arguments. */
  @Override
  public String toString() {
    return text;
  }
}
