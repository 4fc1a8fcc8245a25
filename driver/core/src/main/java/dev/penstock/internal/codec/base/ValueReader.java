package dev.penstock.internal.codec.base;

import dev.penstock.internal.wire.Bytes;
import org.jspecify.annotations.Nullable;

/** Walks over one value's bytes, in either format, and never beyond them. */
public final class ValueReader {
  private final byte[] data;
  private final int end;
  private int at;

  public ValueReader(byte[] data, int at, int length) {
    this.data = data;
    this.at = at;
    this.end = at + length;
  }

  public int position() {
    return at;
  }

  public int remaining() {
    return end - at;
  }

  /** Passes over bytes, and returns where they start. */
  public int skip(int count) {
    if (count < 0 || count > remaining()) {
      throw ConversionException.malformed();
    }
    at += count;
    return at - count;
  }

  public byte next() {
    return data[skip(1)];
  }

  public int int32() {
    return Bytes.int32(data, skip(4));
  }

  /** Reads a count of things that each take at least four of the remaining bytes. */
  public int count() {
    int count = int32();
    if (count < 0 || count > remaining() / 4) {
      throw ConversionException.malformed();
    }
    return count;
  }

  /** Reads a length and a binary value. */
  public @Nullable Object value(Codec<?> codec) {
    int length = int32();
    return length == -1 ? null : codec.decodeBinary(data, skip(length), length);
  }

  public boolean sees(char expected) {
    return at < end && data[at] == expected;
  }

  public boolean take(char expected) {
    boolean found = sees(expected);
    at += found ? 1 : 0;
    return found;
  }

  public void expect(char expected) {
    if (!take(expected)) {
      throw ConversionException.malformed();
    }
  }

  public void expectEnd() {
    if (at != end) {
      throw ConversionException.malformed();
    }
  }

  /** Moves up to the first of these characters, and returns how far that was. */
  public int seek(char one, char two, char three) {
    int from = at;
    while (at < end && data[at] != one && data[at] != two && data[at] != three) {
      at++;
    }
    return at - from;
  }

  /** Reads a text value inside a composite or a range, where nothing at all means NULL. */
  public @Nullable Object field(Codec<?> codec, char closing) {
    if (sees('"')) {
      return quoted(codec);
    }
    int from = at;
    int length = seek(',', ')', closing);
    return length == 0 ? null : codec.decodeText(data, from, length);
  }

  /** Reads a text value in quotes. A quote or backslash in it is doubled, or has a backslash. */
  public Object quoted(Codec<?> codec) {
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
      return codec.decodeText(data, from, length);
    }
    byte[] plain = new byte[length];
    for (int i = 0; i < length; i++) {
      from += data[from] == '"' || data[from] == '\\' ? 1 : 0;
      plain[i] = data[from++];
    }
    return codec.decodeText(plain, 0, length);
  }
}
