package dev.penstock.changes.internal;

/** An offset in the log, to and from the server's spelling. No log reaches the sign bit. */
final class Lsn {
  private Lsn() {}

  static long parse(String text) {
    int slash = text.indexOf('/');
    return Long.parseLong(text, 0, slash, 16) << 32
        | Long.parseLong(text, slash + 1, text.length(), 16);
  }

  static String format(long lsn) {
    return "%X/%X".formatted(lsn >>> 32, lsn & 0xFFFFFFFFL);
  }
}
