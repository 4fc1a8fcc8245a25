package dev.penstock.internal.codec;

import dev.penstock.internal.wire.Bytes;
import org.jspecify.annotations.Nullable;

/** Walks over one value's bytes, in either format, and never beyond them. */
final class Cursor {
  private final byte[] data;
  private final int end;
  private int at;

  Cursor(byte[] data, int at, int length) {
    this.data = data;
    this.at = at;
    this.end = at + length;
  }

  int position() {
    return at;
  }

  int remaining() {
    return end - at;
  }

  /** Passes over bytes, and returns where they start. */
  int skip(int count) {
    if (count < 0 || count > remaining()) {
      throw Mismatch.malformed();
    }
    at += count;
    return at - count;
  }

  byte next() {
    return data[skip(1)];
  }

  int int32() {
    return Bytes.int32(data, skip(4));
  }

  /** Reads a count of things that each take at least four of the remaining bytes. */
  int count() {
    int count = int32();
    if (count < 0 || count > remaining() / 4) {
      throw Mismatch.malformed();
    }
    return count;
  }

  /** Reads a length and a binary value. */
  @Nullable Object value(PgType type) {
    int length = int32();
    return length == -1 ? null : type.codec.decodeBinary(data, skip(length), length);
  }

  boolean sees(char expected) {
    return at < end && data[at] == expected;
  }

  boolean take(char expected) {
    boolean found = sees(expected);
    at += found ? 1 : 0;
    return found;
  }

  void expect(char expected) {
    if (!take(expected)) {
      throw Mismatch.malformed();
    }
  }

  void expectEnd() {
    if (at != end) {
      throw Mismatch.malformed();
    }
  }

  /** Moves up to the first of these characters, and returns how far that was. */
  int seek(char one, char two, char three) {
    int from = at;
    while (at < end && data[at] != one && data[at] != two && data[at] != three) {
      at++;
    }
    return at - from;
  }

  /** Reads a text value inside a composite or a range, where nothing at all means NULL. */
  @Nullable Object field(PgType type, char closing) {
    if (sees('"')) {
      return quoted(type);
    }
    int from = at;
    int length = seek(',', ')', closing);
    return length == 0 ? null : type.codec.decodeText(data, from, length);
  }

  /** Reads a text value in quotes. A quote or backslash in it is doubled, or has a backslash. */
  Object quoted(PgType type) {
    expect('"');
    int from = at;
    int escapes = 0;
    for (byte c = next(); c != '"' || sees('"'); c = next()) {
      if (c == '"' || c == '\\') {
        skip(1);
        escapes++;
      }
    }
    int length = at - 1 - from - escapes;
    if (escapes == 0) {
      return type.codec.decodeText(data, from, length);
    }
    byte[] plain = new byte[length];
    for (int i = 0; i < length; i++) {
      from += data[from] == '"' || data[from] == '\\' ? 1 : 0;
      plain[i] = data[from++];
    }
    return type.codec.decodeText(plain, 0, length);
  }
}
