package dev.penstock.internal.codec.other;

import dev.penstock.internal.wire.Bytes;
import java.nio.ByteBuffer;
import java.util.StringJoiner;

/** IP addresses as the server writes them. The JDK's parser may fall back on a name lookup. */
final class AddressText {
  private static final int GROUPS = 8;

  private AddressText() {}

  static byte[] parse(String text) {
    int gap = text.indexOf("::");
    if (gap < 0) {
      return parts(text);
    }
    byte[] head = parts(text.substring(0, gap));
    byte[] tail = parts(text.substring(gap + 2));
    return ByteBuffer.allocate(2 * GROUPS).put(head).put(2 * GROUPS - tail.length, tail).array();
  }

  /** Reads hexadecimal groups, dotted decimal bytes, or the first followed by the second. */
  private static byte[] parts(String text) {
    ByteBuffer bytes = ByteBuffer.allocate(2 * GROUPS);
    for (String group : text.split(":", -1)) {
      if (group.contains(".")) {
        for (String octet : group.split("\\.", -1)) {
          bytes.put((byte) Integer.parseInt(octet));
        }
      } else if (!group.isEmpty()) {
        bytes.putShort((short) Integer.parseInt(group, 16));
      }
    }
    byte[] read = new byte[bytes.position()];
    bytes.get(0, read);
    return read;
  }

  static String format(byte[] address) {
    if (address.length == 4) {
      return dotted(address, 0);
    }
    // The first of the longest runs of zero groups becomes "::".
    int gapStart = 0;
    int gapLength = 0;
    for (int i = 0, run = 0; i < GROUPS; i++) {
      run = group(address, i) == 0 ? run + 1 : 0;
      if (run > gapLength) {
        gapStart = i + 1 - run;
        gapLength = run;
      }
    }
    if (gapLength < 2) {
      return groups(address, 0, GROUPS);
    } else if (gapStart == 0 && gapLength == 6) {
      return "::" + dotted(address, 12);
    } else if (gapStart == 0 && gapLength == 5 && group(address, 5) == 0xffff) {
      return "::ffff:" + dotted(address, 12);
    }
    return groups(address, 0, gapStart) + "::" + groups(address, gapStart + gapLength, GROUPS);
  }

  private static int group(byte[] address, int index) {
    return Bytes.int16(address, 2 * index) & 0xffff;
  }

  private static String groups(byte[] address, int from, int to) {
    StringJoiner text = new StringJoiner(":");
    for (int i = from; i < to; i++) {
      text.add(Integer.toHexString(group(address, i)));
    }
    return text.toString();
  }

  private static String dotted(byte[] address, int from) {
    StringJoiner text = new StringJoiner(".");
    for (int i = from; i < from + 4; i++) {
      text.add(Integer.toString(address[i] & 0xff));
    }
    return text.toString();
  }
}
