package dev.penstock.r2dbc;

import dev.penstock.internal.codec.Parameters;
import dev.penstock.internal.protocol.StatementKind;

/**
 * SQL, and what a scan past its comments and quotes finds.
 *
 * @param placeholders the highest number after a dollar sign
 * @param isScript whether it has several statements
 * @param writes whether it has a word that could change rows
 * @param returns whether it has the word RETURNING
 * @param end where it ends, less any semicolons and comments
 */
record SqlText(
    String text,
    String verb,
    int placeholders,
    boolean isScript,
    boolean writes,
    boolean returns,
    int end) {

  static SqlText of(String sql) {
    return new Scan(Errors.given(sql, "SQL")).run();
  }

  /** Whether it cannot begin or end a transaction, so that others may follow it unanswered. */
  boolean isQuery() {
    return !isScript && StatementKind.of(text) == StatementKind.QUERY;
  }

  /** False only if it surely has none. */
  boolean mayHaveRows() {
    return returns || !isChange();
  }

  boolean isCommit() {
    return !isScript && (verb.equals("commit") || verb.equals("end"));
  }

  private boolean isChange() {
    return switch (verb) {
      case "insert", "update", "delete", "merge" -> true;
      default -> false;
    };
  }

  /** The same statement, made to return these columns, or all if none is named. */
  SqlText returning(String... columns) {
    if (isScript || !(isChange() ? !returns : verb.equals("with") && writes)) {
      throw new IllegalStateException(
          "returnGeneratedValues needs one INSERT, UPDATE, DELETE or MERGE with no RETURNING: "
              + text);
    }
    String list = columns.length == 0 ? "*" : String.join(", ", columns);
    return of(text.substring(0, end) + " RETURNING " + list);
  }

  private static final class Scan {
    private final String sql;
    private int at;
    private int placeholders;
    private boolean writes;
    private boolean returns;

    Scan(String sql) {
      this.sql = sql;
    }

    SqlText run() {
      boolean isScript = false;
      boolean afterSemicolon = false;
      int end = 0;
      while (at < sql.length()) {
        char next = sql.charAt(at);
        if (next <= ' ' || next == ';') {
          afterSemicolon |= next == ';' && end > 0;
          at++;
        } else if (!skipComment()) {
          isScript |= afterSemicolon;
          skipToken(next);
          end = at;
        }
      }
      String verb = StatementKind.firstWord(sql);
      // There $1 is a parameter of what is being defined.
      boolean defines = verb.equals("prepare") || (verb.equals("create") && definesRoutine());
      return new SqlText(sql, verb, defines ? 0 : placeholders, isScript, writes, returns, end);
    }

    private boolean definesRoutine() {
      return sql.matches("(?is).*?\\bcreate\\s+(or\\s+replace\\s+)?(function|procedure)\\b.*");
    }

    private boolean skipComment() {
      int start = at;
      if (sql.startsWith("--", at)) {
        while (at < sql.length() && sql.charAt(at) != '\n' && sql.charAt(at) != '\r') {
          at++;
        }
      } else if (sql.startsWith("/*", at)) {
        int depth = 0;
        do {
          int change = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
          depth += change;
          at += change == 0 ? 1 : 2;
        } while (depth > 0 && at < sql.length());
      }
      return at > start;
    }

    private void skipToken(char first) {
      int start = at++;
      if (first == '\'' || first == '"') {
        skipPast(String.valueOf(first));
      } else if (first == '$') {
        skipDollar(start);
      } else if (isWordPart(first)) {
        while (at < sql.length() && (isWordPart(sql.charAt(at)) || sql.charAt(at) == '$')) {
          at++;
        }
        if (isWord(start, "e") && sql.startsWith("'", at)) {
          skipEscapedString();
        }
        returns |= isWord(start, "returning");
        writes |=
            isWord(start, "insert")
                || isWord(start, "update")
                || isWord(start, "delete")
                || isWord(start, "merge");
      }
    }

    private void skipEscapedString() {
      at++;
      while (at < sql.length() && (sql.charAt(at) != '\'' || sql.startsWith("''", at))) {
        at += sql.charAt(at) == '\\' || sql.charAt(at) == '\'' ? 2 : 1;
      }
      at = Math.min(at + 1, sql.length());
    }

    /** A placeholder, or a string between two tags. */
    private void skipDollar(int start) {
      int number = 0;
      for (; at < sql.length() && sql.charAt(at) >= '0' && sql.charAt(at) <= '9'; at++) {
        number = Math.min(10 * number + sql.charAt(at) - '0', Parameters.MAX_COUNT + 1);
      }
      placeholders = Math.max(placeholders, number);
      if (at == start + 1) {
        while (at < sql.length() && isWordPart(sql.charAt(at))) {
          at++;
        }
        if (sql.startsWith("$", at)) {
          skipPast(sql.substring(start, ++at));
        }
      }
    }

    private void skipPast(String closer) {
      int found = sql.indexOf(closer, at);
      at = found < 0 ? sql.length() : found + closer.length();
    }

    private boolean isWord(int start, String word) {
      return at - start == word.length() && sql.regionMatches(true, start, word, 0, at - start);
    }

    private static boolean isWordPart(char c) {
      return c == '_' || c > 127 || Character.isLetterOrDigit(c);
    }
  }
}
