package dev.penstock.internal.database;

import java.util.Arrays;

/**
 * Takes a UTF-8 byte order mark off the start of a COPY's data, however that is split. The server
 * would store it as a part of the first value.
 */
final class ByteOrderMark {
  private static final int LENGTH = 3;

  /** The mark, then the start of the binary format, whose last byte no UTF-8 text holds. */
  private static final byte[] BEFORE_BINARY = {
    (byte) 0xEF, (byte) 0xBB, (byte) 0xBF, 'P', 'G', 'C', 'O', 'P', 'Y', '\n', (byte) 0xFF
  };

  private static final byte[] NOTHING = {};

  private byte[] held = NOTHING;
  private boolean decided;

  /** What can be sent, now that these bytes have come. */
  byte[] filter(byte[] bytes) {
    if (decided) {
      return bytes;
    }
    int before = held.length;
    held = Arrays.copyOf(held, before + bytes.length);
    System.arraycopy(bytes, 0, held, before, bytes.length);
    return matching() == held.length ? NOTHING : release();
  }

  /** What is still held back. To be called when the data ends. */
  byte[] release() {
    int matching = matching();
    boolean marksText = matching >= LENGTH && matching < BEFORE_BINARY.length;
    byte[] data = marksText ? Arrays.copyOfRange(held, LENGTH, held.length) : held;
    held = NOTHING;
    decided = true;
    return data;
  }

  private int matching() {
    int first = Arrays.mismatch(held, BEFORE_BINARY);
    return first < 0 ? held.length : first;
  }
}
