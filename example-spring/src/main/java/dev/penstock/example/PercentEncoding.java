package dev.penstock.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;

/** Decodes a part of a URL. Unlike the usual decoders, it never substitutes a character. */
final class PercentEncoding {
  private PercentEncoding() {}

  /** Throws IllegalArgumentException unless the result is text that PostgreSQL can hold. */
  static String decode(String encoded) {
    if (encoded.indexOf('%') < 0) {
      return encoded;
    }
    ByteBuffer in = UTF_8.encode(encoded);
    ByteBuffer out = ByteBuffer.allocate(in.remaining());
    while (in.hasRemaining()) {
      byte next = in.get();
      out.put(next == '%' ? (byte) (hexDigit(in) << 4 | hexDigit(in)) : next);
    }
    try {
      String text = UTF_8.newDecoder().decode(out.flip()).toString();
      if (text.indexOf('\0') >= 0) {
        throw new IllegalArgumentException("PostgreSQL's text cannot hold %00. Leave it out.");
      }
      return text;
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException("The percent escapes in the URL must spell UTF-8.", e);
    }
  }

  private static int hexDigit(ByteBuffer in) {
    int digit = in.hasRemaining() ? in.get() : -1;
    if (!HexFormat.isHexDigit(digit)) {
      throw new IllegalArgumentException("Write a percent sign in a URL as %25.");
    }
    return HexFormat.fromHexDigit(digit);
  }
}
