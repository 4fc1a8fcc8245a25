package dev.penstock.internal.sql;

import java.util.Set;
import java.util.stream.Stream;

/**
 * Tells the literals whose value may depend on the clock or on a setting. A literal's type mostly
 * comes from a column, which the text does not show, so it is judged by what it could be.
 */
final class Literals {
  private static final Set<String> CLOCK_WORDS = Set.of("now", "today", "tomorrow", "yesterday");

  /** The words that make a number a date, as in {@code 'J2451187'}. */
  private static final Set<String> JULIAN_DAY = Set.of("j", "jd", "julian");

  /** Types that read their text in the same way at all times. */
  private static final Set<String> STABLE_TYPES =
      Set.of(
          ("text varchar json jsonb jsonpath uuid bytea inet cidr numeric float8 smallint int integer"
                  + " bigint int2 int4 int8")
              .split(" "));

  /** The shortest run of digits that is a time by itself, as in {@code '0405'}. */
  private static final int COMPACT_TIME = 4;

  private Literals() {}

  /** The type is the one that the text gives the literal, or any other word if it gives none. */
  static boolean isUnstable(String content, String type) {
    boolean isDateOrTime = false;
    boolean hasNull = false;
    int numbers = 0;
    String word = "";
    for (int at = 0, end; at < content.length(); at = end) {
      end = endOfRun(content, at);
      if (Lexer.isDigit(content.charAt(at))) {
        isDateOrTime |=
            ++numbers > 1
                || end - at >= COMPACT_TIME
                || JULIAN_DAY.contains(word)
                || content.startsWith(":", end);
      } else if (isLetter(content.charAt(at))) {
        word = Lexer.lowerCase(content.substring(at, end));
        isDateOrTime |= CLOCK_WORDS.contains(word);
        hasNull |= word.equals("null");
      } else if (content.charAt(at) == '.') {
        isDateOrTime |= JULIAN_DAY.contains(word); // a lone point counts as the number 0
      }
    }
    if (hasNull && content.contains("{") && !type.startsWith("json")) {
      return true; // array_nulls
    } else if (type.equals("interval")) {
      return numbers > 1 && content.contains("-"); // IntervalStyle says how far a minus reaches
    }
    return isDateOrTime && !STABLE_TYPES.contains(type);
  }

  /** Whether this token can end the name of a type that reads dates, times or intervals. */
  static boolean mayEndUnstableType(String token) {
    return token.equals(")")
        || Stream.of("date", "time", "ts", "zone", "interval").anyMatch(token::startsWith);
  }

  /** The end of the digits or the letters that start here, or else of this one character. */
  private static int endOfRun(String content, int start) {
    boolean digits = Lexer.isDigit(content.charAt(start));
    int end = start;
    while (end < content.length()
        && (digits ? Lexer.isDigit(content.charAt(end)) : isLetter(content.charAt(end)))) {
      end++;
    }
    return Math.max(end, start + 1);
  }

  private static boolean isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  }
}
