package dev.penstock.internal.protocol;

import java.util.Locale;
import java.util.regex.Pattern;

/**
 * What a statement's first word says about how to send it. SQL is never changed, and a word that is
 * not recognised only costs speed.
 */
public enum StatementKind {
  /** The server checks that its columns have not changed, so it can be cached. */
  QUERY,

  /** It may turn the connection over to another sub-protocol. */
  COPY,

  /** It may drop every prepared statement, or change what the literals in one mean. */
  INVALIDATION,

  /** It may commit a part of its work. */
  PROCEDURE,

  /** It may change how the server reads or writes text. */
  FORMAT_SETTING,

  /** Anything else. FETCH and EXECUTE, for one, can change their columns with no warning. */
  UTILITY;

  /** These are found without making a String, as it happens for every execution. */
  private static final String[] QUERY_VERBS = {"select", "insert", "update", "delete", "with"};

  private static final Pattern INVALIDATING =
      Pattern.compile("(?i)\\b(all|time\\s*zone|intervalstyle|standard_conforming_strings)\\b");
  private static final Pattern FORMAT =
      Pattern.compile("(?i)\\b(datestyle|client_encoding|names)\\b");

  /** A query that does what SET does, to a setting that cached statements depend on. */
  private static final Pattern SET_CONFIG =
      Pattern.compile(
          "(?i)set_config\\s*\\(\\s*'(search_path|timezone|datestyle|intervalstyle|lc_monetary"
              + "|extra_float_digits)'");

  public static StatementKind of(String sql) {
    return switch (callsSetConfig(sql) ? "set" : firstWord(sql)) {
      case "select", "insert", "update", "delete", "merge", "with", "values", "table" -> QUERY;
      case "copy" -> COPY;
      case "call", "do" -> PROCEDURE;
      case "deallocate", "discard", "set", "reset" ->
          FORMAT.matcher(sql).find()
              ? FORMAT_SETTING
              : INVALIDATING.matcher(sql).find() ? INVALIDATION : UTILITY;
      default -> UTILITY;
    };
  }

  /** Whether a single statement could commit or roll back the transaction that it runs in. */
  public static boolean mayEndTransaction(String sql) {
    return switch (firstWord(sql)) {
      case "commit", "end", "rollback", "abort", "prepare" -> true;
      default -> false;
    };
  }

  public static boolean beginsTransaction(String sql) {
    String word = firstWord(sql);
    return word.equals("begin") || word.equals("start");
  }

  /** The pattern is too slow to try on every statement. */
  private static boolean callsSetConfig(String sql) {
    return (sql.contains("_c") || sql.contains("_C")) && SET_CONFIG.matcher(sql).find();
  }

  /** In lower case, past any comments. */
  public static String firstWord(String sql) {
    int at = 0;
    for (int depth = 0; at < sql.length(); at++) {
      if (sql.startsWith("/*", at)) {
        depth++;
        at++;
      } else if (depth > 0 && sql.startsWith("*/", at)) {
        depth--;
        at++;
      } else if (depth == 0 && sql.startsWith("--", at)) {
        while (at < sql.length() && sql.charAt(at) != '\n' && sql.charAt(at) != '\r') {
          at++;
        }
      } else if (depth == 0 && Character.isLetter(sql.charAt(at))) {
        break;
      }
    }
    int end = at;
    while (end < sql.length() && Character.isLetter(sql.charAt(end))) {
      end++;
    }
    for (String verb : QUERY_VERBS) {
      if (verb.length() == end - at && sql.regionMatches(true, at, verb, 0, verb.length())) {
        return verb;
      }
    }
    return at < end ? sql.substring(at, end).toLowerCase(Locale.ROOT) : "";
  }
}
