package dev.penstock.internal.engine;

import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.sql.CommandTag;
import dev.penstock.internal.wire.Bytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One statement's result, kept as the server sent it. */
final class HeldResult {

  private static final byte[] NO_ROWS = {};

  @Nullable Columns columns;
  @Nullable CommandTag tag;
  List<Map<Character, String>> notices = List.of();

  /** Each row's length, and then its values. */
  private byte[] rows = NO_ROWS;

  private int size;

  void add(byte[] data, int at, int end) {
    int needed = size + Integer.BYTES + end - at;
    if (needed > rows.length) {
      rows = Arrays.copyOf(rows, Math.max(needed, 2 * rows.length));
    }
    ByteBuffer.wrap(rows).putInt(size, end - at);
    System.arraycopy(data, at, rows, size + Integer.BYTES, end - at);
    size = needed;
  }

  void add(Map<Character, String> notice) {
    notices = notices.isEmpty() ? new ArrayList<>() : notices;
    notices.add(notice);
  }

  void replayRows(Columns columns, CallRequest reader) {
    for (int at = 0, end; at < size; at = end) {
      end = at + Integer.BYTES + Bytes.int32(rows, at);
      reader.passRow(columns, rows, at + Integer.BYTES, end);
    }
  }
}
