package dev.penstock.internal.protocol;

import java.util.List;

/**
 * Whether a connection's statements may have left state on it, such as a setting, a lock or a
 * temporary table. What a function does inside itself cannot be seen, and what currval and lastval
 * remember does not count, or every insert would cost a reset.
 */
public final class Leftovers {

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
