package dev.penstock.internal.tls;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** One element of DER, the encoding of keys. A malformed one causes a RuntimeException. */
final class Der {
  static final int INTEGER = 2;
  static final int OCTET_STRING = 4;
  static final int SEQUENCE = 0x30;

  private final int tag;
  private final byte[] contents;

  private Der(int tag, byte[] contents) {
    this.tag = tag;
    this.contents = contents;
  }

  static Der read(byte[] bytes) {
    return read(ByteBuffer.wrap(bytes));
  }

  private static Der read(ByteBuffer in) {
    int tag = in.get();
    int first = in.get();
    int length = Math.max(first, 0);
    for (int left = first < 0 ? first & 0x7f : 0; left > 0; left--) {
      length = length << 8 | (in.get() & 0xff);
    }
    if (length < 0 || length > in.remaining()) {
      throw new IllegalArgumentException("An element is longer than what holds it.");
    }
    byte[] contents = new byte[length];
    in.get(contents);
    return new Der(tag, contents);
  }

  static byte[] write(int tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    int lengthBytes = (39 - Integer.numberOfLeadingZeros(length | 1)) / 8;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (length > 0x7f) {
      out.write(0x80 | lengthBytes);
    }
    for (int i = lengthBytes - 1; i >= 0; i--) {
      out.write(length >> (8 * i));
    }
    Arrays.stream(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }

  boolean isSequence() {
    return tag == SEQUENCE;
  }

  byte[] contents() {
    return contents;
  }

  List<Der> fields() {
    List<Der> fields = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(contents); in.hasRemaining(); ) {
      fields.add(read(in));
    }
    return fields;
  }

  Der field(int index) {
    return fields().get(index);
  }

  /** The OID with which an AlgorithmIdentifier starts, in hex. */
  String algorithm() {
    return HexFormat.of().formatHex(field(0).contents);
  }
}
