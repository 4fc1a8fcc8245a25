package dev.penstock.internal.protocol;

import dev.penstock.error.PenstockException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A pooler such as PgBouncer, which may give each transaction another server process.
 *
 * @param settings what would otherwise be set at login, and so is set in each transaction
 */
public record Pooler(Map<String, String> settings) {
  /** Comments and quoted text, in which a semicolon or a keyword means nothing. */
  private static final Pattern INERT =
      Pattern.compile(
          "(?s)--[^\\n]*+|/\\*.*?\\*/|\\b[eE]'(?:[^'\\\\]++|\\\\.|'')*+'|'[^']*+'|\"[^\"]*+\""
              + "|(?<![\\w$])(\\$(?:[\\p{L}_]\\w*+)?\\$).*?\\1");

  private static final Pattern OUTLASTS =
      Pattern.compile(
          "(?is)(set(?!\\s+(local|transaction|constraints)\\b)|reset|listen|prepare(?!\\s+transaction\\b)"
              + "|declare\\b.*\\bwith\\s+hold)\\b.*");
  private static final Pattern ENDS =
      Pattern.compile("(?is)(commit|end|abort|rollback)\\b(?!.*\\bto\\b).*");
  private static final Pattern MAY_COMMIT = Pattern.compile("(?is)(call|do)\\b.*");

  /** Why SQL other than a plain query must not be sent, if it must not. */
  @Nullable PenstockException refusal(String sql, boolean inTransaction) {
    List<String> statements =
        Arrays.stream(INERT.matcher(sql).replaceAll(" ").split(";"))
            .map(String::strip)
            .filter(statement -> !statement.isEmpty())
            .toList();
    for (int i = 0; i < statements.size(); i++) {
      String statement = statements.get(i);
      String verb = StatementKind.firstWord(statement).toUpperCase(Locale.ROOT);
      if (OUTLASTS.matcher(statement).matches()) {
        return refused(verb, sql);
      }
      boolean losesSettings =
          i < statements.size() - 1
              ? ENDS.matcher(statement).matches()
              : i == 0 && !inTransaction && MAY_COMMIT.matcher(statement).matches();
      if (losesSettings && !settings.isEmpty()) {
        String message =
            "Under transaction_pooling, what follows a commit would run without the settings %s, so this %s is"
                + " refused. Run each transaction by itself, and a CALL or DO inside one.";
        return Failures.of(
            Failures.NOT_SUPPORTED, message.formatted(settings.keySet(), verb), sql, null);
      }
    }
    return null;
  }

  /** For something whose effect other clients would inherit. */
  public static PenstockException refused(String what, @Nullable String sql) {
    String message =
        "%s cannot work under transaction_pooling, as each transaction may get another server process."
            + " Use a transaction with SET LOCAL, or connect past the pooler.";
    return Failures.of(Failures.NOT_SUPPORTED, message.formatted(what), sql, null);
  }

  /** Adds the cause to an error that the settings may have brought about. */
  void explain(Map<Character, String> error) {
    if (!settings.isEmpty() && Failures.ACTIVE_TRANSACTION.equals(error.get('C'))) {
      String cause =
          ". Under transaction_pooling the settings %s are applied first, in the same transaction."
              + " Run it without them, or past the pooler.";
      error.merge('M', cause.formatted(settings.keySet()), String::concat);
    }
  }
}
