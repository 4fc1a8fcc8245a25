package dev.penstock.spring;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What telemetry may say of a statement's text. */
final class SqlText {
  private static final int MAX_LENGTH = 4096;

  /** A closed set, so that no text can add a time series. */
  private static final Set<String> OPERATIONS =
      Set.of(
          "SELECT INSERT UPDATE DELETE MERGE WITH CALL COPY CREATE ALTER DROP TRUNCATE".split(" "));

  private static final String COMMENT = "--[^\\r\\n]*+|/\\*(?:(?!/\\*|\\*/).)*+\\*/";
  private static final String LETTER = "A-Za-z_\\P{ASCII}";

  private static final Pattern FIRST_WORD =
      Pattern.compile("(?:[\\s(]|" + COMMENT + ")*+(\\w++)", Pattern.DOTALL);

  /** A literal that does not end, or a comment that nests, hides all the rest. */
  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "[eE]'(?:[^'\\\\]|\\\\.|'\\s*+')*+'?",
              "(?<kept>"
                  + COMMENT
                  + "|\"[^\"]*+\"|\\$\\d++|["
                  + LETTER
                  + "]["
                  + LETTER
                  + "\\d$]*+)",
              "'(?:[^']|'')*+'?",
              "(?<quote>\\$[" + LETTER + "\\d]*+\\$).*?(?:\\k<quote>|\\z)",
              "\\.?\\d(?:[eE][-+]|[\\w.])*+",
              "/\\*.*"),
          Pattern.DOTALL);

  private SqlText() {}

  /** The first keyword in upper case if it is a common one, and otherwise OTHER. */
  static String operation(String sql) {
    Matcher first = FIRST_WORD.matcher(sql);
    String word = first.lookingAt() ? first.group(1).toUpperCase(Locale.ROOT) : "";
    return OPERATIONS.contains(word) ? word : "OTHER";
  }

  /** The start of the text, with a question mark for each string and number in it. */
  static String withoutLiterals(String sql) {
    Matcher token = TOKEN.matcher(sql.substring(0, Math.min(sql.length(), MAX_LENGTH)));
    return token.replaceAll(match -> token.start("kept") < 0 ? "?" : "$0");
  }
}
