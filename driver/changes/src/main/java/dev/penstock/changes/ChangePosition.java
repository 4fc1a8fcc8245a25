package dev.penstock.changes;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in a server's log, up to which all changes have been delivered. Store its {@link
 * #toString text} with their effects, and a stream that starts after it repeats none of them.
 *
 * @param system the cluster's system identifier, which its standbys share
 * @param timeline the server's timeline, which a promotion changes
 * @param lsn an unsigned offset in the log, which grows from each transaction to the next
 */
public record ChangePosition(long system, int timeline, long lsn) {
  private static final Pattern TEXT =
      Pattern.compile("([0-9A-F]{16})-([0-9A-F]{8})-([0-9A-F]{16})");

  /**
   * Reads what {@link #toString} wrote.
   *
   * @throws IllegalArgumentException for any other text
   */
  public static ChangePosition parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "The text is no position. Pass what ChangePosition.toString() returned.");
    }
    return new ChangePosition(
        Long.parseUnsignedLong(parts.group(1), 16),
        Integer.parseUnsignedInt(parts.group(2), 16),
        Long.parseUnsignedLong(parts.group(3), 16));
  }

  /** 42 characters. Among one cluster's positions, a later one sorts later. */
  @Override
  public String toString() {
    HexFormat hex = HexFormat.of().withUpperCase();
    return hex.toHexDigits(system) + "-" + hex.toHexDigits(timeline) + "-" + hex.toHexDigits(lsn);
  }
}
