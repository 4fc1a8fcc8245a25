package dev.penstock.internal.protocol;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Whether a connection's statements may have left state on it, such as a setting, a lock or a
 * temporary table. What a function does inside itself cannot be seen, and what currval and lastval
 * remember does not count, or every insert would cost a reset.
 */
public final class Leftovers {
  /** The ways in which a query can leave state, in lower case. */
  private static final List<String> SIGNS =
      List.of("set_config", "pg_settings", "advisory_lock", "pg_temp", "dblink");

  private static final Pattern INTO_TEMPORARY = Pattern.compile("\\btemp(orary)?\\b");

  private static final List<String> HARMLESS_TAGS =
      List.of(
          "SELECT",
          "INSERT",
          "UPDATE",
          "DELETE",
          "MERGE",
          "COPY",
          "BEGIN",
          "COMMIT",
          "ROLLBACK",
          "SAVEPOINT",
          "RELEASE",
          "CLOSE",
          "LOCK");

  private boolean possible;

  Leftovers() {}

  public boolean arePossible() {
    return possible;
  }

  public void onWiped() {
    possible = false;
  }

  /** Whether this SQL may leave state that its command tag does not give away. */
  static boolean mayComeFrom(String sql) {
    String text = sql.toLowerCase(Locale.ROOT);
    for (String sign : SIGNS) {
      if (text.contains(sign)) {
        return true;
      }
    }
    return text.contains("temp") && INTO_TEMPORARY.matcher(text).find();
  }

  static boolean mayComeFrom(CommandTag tag) {
    for (String harmless : HARMLESS_TAGS) {
      if (tag.text().startsWith(harmless)) {
        return false;
      }
    }
    return true;
  }

  void suspect(boolean reason) {
    possible |= reason;
  }
}
