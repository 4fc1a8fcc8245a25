package dev.penstock.internal.protocol;

import dev.penstock.internal.sql.CommandTag;
import dev.penstock.internal.wire.MessageReader;

/** Reads CommandComplete messages. Most repeat a recent one, and then make no garbage. */
final class RecentTags {
  private static final int SIZE = 16;

  private final byte[][] bytes = new byte[SIZE][];
  private final CommandTag[] tags = new CommandTag[SIZE];
  private int count;
  private int oldest;

  CommandTag read(MessageReader in) {
    for (int i = 0; i < count; i++) {
      if (in.restEquals(bytes[i])) {
        return tags[i];
      }
    }
    CommandTag tag = CommandTag.parse(in.peekCstring());
    bytes[oldest] = in.rest();
    tags[oldest] = tag;
    oldest = (oldest + 1) % SIZE;
    count = Math.min(count + 1, SIZE);
    return tag;
  }
}
