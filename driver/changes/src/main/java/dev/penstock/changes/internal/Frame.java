package dev.penstock.changes.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;

/** The unread part of one message. Its bytes are only lent, until the next message is asked for. */
final class Frame {
  private static final Instant EPOCH = Instant.parse("2000-01-01T00:00:00Z");

  private ByteBuffer bytes = ByteBuffer.allocate(0);
  private int position;
  private int end;

  Frame wrap(ByteBuffer buffer, int from, int to) {
    bytes = buffer;
    position = from;
    end = to;
    return this;
  }

  byte[] array() {
    return bytes.array();
  }

  int position() {
    return position;
  }

  int remaining() {
    return end - position;
  }

  /** Passes over bytes, and returns where they start. */
  int skip(int count) {
    if (count < 0 || count > remaining()) {
      throw Errors.malformed("a message that is shorter than its contents");
    }
    position += count;
    return position - count;
  }

  char int8() {
    return (char) (bytes.get(skip(1)) & 0xff);
  }

  int uint16() {
    return bytes.getChar(skip(2));
  }

  int int32() {
    return bytes.getInt(skip(4));
  }

  long int64() {
    return bytes.getLong(skip(8));
  }

  /** The server counts microseconds from the year 2000. */
  Instant timestamp() {
    return EPOCH.plus(int64(), ChronoUnit.MICROS);
  }

  String cstring() {
    int length = 0;
    while (length < remaining() && bytes.get(position + length) != 0) {
      length++;
    }
    return new String(array(), skip(length + 1), length, UTF_8);
  }

  byte[] bytes(int count) {
    return Arrays.copyOfRange(array(), skip(count), position);
  }

  void expectEnd() {
    if (position != end) {
      throw Errors.malformed("a message that is longer than its contents");
    }
  }
}
