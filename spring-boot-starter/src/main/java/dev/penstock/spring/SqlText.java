package dev.penstock.spring;

import dev.penstock.internal.sql.Lexer;
import dev.penstock.internal.sql.Sql;
import dev.penstock.internal.sql.Token;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;

/** What telemetry may say of a statement's text. */
final class SqlText {
  private static final int MAX_LENGTH = 4096;

  /** A closed set, so that no text can add a time series. */
  private static final Set<String> OPERATIONS =
      Set.of(
          "SELECT INSERT UPDATE DELETE MERGE WITH CALL COPY CREATE ALTER DROP TRUNCATE".split(" "));

  private SqlText() {}

  /** The first keyword in upper case if it is a common one, and otherwise OTHER. */
  static String operation(String sql) {
    String verb = Sql.of(sql).verb().toUpperCase(Locale.ROOT);
    return OPERATIONS.contains(verb) ? verb : "OTHER";
  }

  /** The start of the text, with no comments, and a question mark for each string and number. */
  static String masked(String sql) {
    String standard = masked(sql, true);
    if (sql.indexOf('\\') < 0) {
      return standard;
    }
    // The session's standard_conforming_strings is unknown here, so stop where it would matter.
    int agreed = Arrays.mismatch(standard.toCharArray(), masked(sql, false).toCharArray());
    return agreed < 0 ? standard : standard.substring(0, agreed);
  }

  private static String masked(String sql, boolean standardStrings) {
    Lexer lexer = new Lexer(sql, standardStrings);
    StringBuilder shown = new StringBuilder();
    int previousEnd = 0;
    boolean afterComment = false;
    for (Token token = lexer.next();
        token != Token.END && shown.length() < MAX_LENGTH;
        token = lexer.next()) {
      if (token != Token.COMMENT) {
        if (!shown.isEmpty()) {
          shown.append(afterComment ? " " : sql.substring(previousEnd, lexer.start()));
        }
        boolean isValue = token == Token.STRING || token == Token.NUMBER;
        shown.append(isValue ? "?" : sql.substring(lexer.start(), lexer.end()));
      }
      afterComment = token == Token.COMMENT;
      previousEnd = lexer.end();
    }
    return shown.substring(0, Math.min(shown.length(), MAX_LENGTH));
  }
}
