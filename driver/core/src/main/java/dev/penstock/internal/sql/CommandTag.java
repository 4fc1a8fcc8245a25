package dev.penstock.internal.sql;

import dev.penstock.internal.wire.ProtocolViolation;
import jdk.incubator.sql2.Result;

/** What a CommandComplete says, such as {@code INSERT 0 3} or {@code ROLLBACK}. */
public record CommandTag(String text) implements Result.RowCount {
  /** Stands in for the tag that empty SQL does not get. */
  public static final CommandTag EMPTY = new CommandTag("");

  /** Stands in for the PortalSuspended that ends a page. */
  public static final CommandTag SUSPENDED = new CommandTag("SUSPENDED");

  public static CommandTag parse(String text) {
    CommandTag tag = new CommandTag(text);
    try {
      tag.getCount();
      return tag;
    } catch (NumberFormatException e) {
      throw new ProtocolViolation("a command tag whose count is no number");
    }
  }

  /** The rows changed or selected, or 0 for a command that counts none. */
  @Override
  public long getCount() {
    int last = text.lastIndexOf(' ') + 1;
    return last < text.length() && Character.isDigit(text.charAt(last))
        ? Long.parseLong(text, last, text.length(), 10)
        : 0;
  }
}
