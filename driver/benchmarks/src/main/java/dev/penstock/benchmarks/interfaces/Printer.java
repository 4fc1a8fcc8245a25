package dev.penstock.benchmarks.interfaces;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Counts rows and their bytes, and may print them in COPY's text format. One thread at a time. */
final class Printer {
  private static final byte[] NULL = {'\\', 'N'};
  private static final byte[] ESCAPES = escapes("\b\t\n\013\f\r\\", "btnvfr\\");

  private final byte[] buffer = new byte[64 * 1024];
  private final OutputStream out;
  private final boolean prints;
  private int buffered;
  private long rows;
  private long bytes;

  Printer(OutputStream out, boolean prints) {
    this.out = out;
    this.prints = prints;
  }

  void value(int column, @Nullable String value) {
    if (prints && column > 0) {
      put('\t');
    }
    if (value != null) {
      byte[] encoded = value.getBytes(UTF_8);
      bytes += encoded.length;
      if (prints) {
        putEscaped(encoded);
      }
    } else if (prints) {
      put(NULL, 0, NULL.length);
    }
  }

  void endRow() {
    rows++;
    if (prints) {
      put('\n');
    }
  }

  void copyRow(byte[] line, int offset, int length) {
    rows++;
    bytes += length;
    if (prints) {
      put(line, offset, length);
    }
  }

  long rows() {
    return rows;
  }

  long bytes() {
    return bytes;
  }

  void flush() {
    try {
      out.write(buffer, 0, buffered);
      buffered = 0;
    } catch (IOException e) {
      throw new UncheckedIOException("Could not write the rows.", e);
    }
  }

  private void putEscaped(byte[] value) {
    int plain = 0;
    for (int at = 0; at < value.length; at++) {
      byte escape = ESCAPES[value[at] & 0xff];
      if (escape != 0) {
        put(value, plain, at - plain);
        put('\\');
        put(escape);
        plain = at + 1;
      }
    }
    put(value, plain, value.length - plain);
  }

  private void put(int ascii) {
    if (buffered == buffer.length) {
      flush();
    }
    buffer[buffered++] = (byte) ascii;
  }

  private void put(byte[] text, int offset, int length) {
    for (int done = 0; done < length; ) {
      if (buffered == buffer.length) {
        flush();
      }
      int part = Math.min(length - done, buffer.length - buffered);
      System.arraycopy(text, offset + done, buffer, buffered, part);
      buffered += part;
      done += part;
    }
  }

  private static byte[] escapes(String characters, String letters) {
    byte[] table = new byte[256];
    for (int i = 0; i < characters.length(); i++) {
      table[characters.charAt(i)] = (byte) letters.charAt(i);
    }
    return table;
  }
}
