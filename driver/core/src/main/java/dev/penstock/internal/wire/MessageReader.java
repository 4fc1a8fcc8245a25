package dev.penstock.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Incoming bytes, cut into messages and read in place. The buffer grows with the bytes that arrive,
 * never with the length that a message claims.
 */
public final class MessageReader {
  private static final int HEADER = 5;
  private static final int INITIAL_CAPACITY = 8 << 10;
  private static final int LARGEST_READ = 128 << 10;

  /** The server cannot build a message over 1 GiB. */
  private static final int LONGEST_MESSAGE = (1 << 30) + HEADER;

  private static final int LONGEST_SHORT_MESSAGE = 30_000;

  private byte[] data = new byte[INITIAL_CAPACITY];
  private ByteBuffer view = ByteBuffer.wrap(data);
  private int start;
  private int end;
  private int position;
  private int messageEnd;

  /** Room for more bytes. Report how many came to {@link #filled}. */
  public ByteBuffer space() {
    return space(1);
  }

  /** Room for at least this many bytes, which must be well under 64 KiB. */
  public ByteBuffer space(int least) {
    int unread = end - start;
    if (data.length - end < least && (unread > data.length / 2 || data.length < LARGEST_READ)) {
      long doubled = Math.max(2L * data.length, unread + least);
      moveTo(new byte[(int) Math.min(doubled, LONGEST_MESSAGE + LARGEST_READ)]);
    } else if (start > 0) {
      moveTo(data);
    }
    return view.limit(end + Math.min(data.length - end, LARGEST_READ)).position(end);
  }

  public void filled(int count) {
    end += count;
  }

  /** Takes in a copy of the message that another reader has open. */
  public void append(MessageReader other) {
    for (int at = other.start; at < other.messageEnd; ) {
      ByteBuffer room = space();
      int count = Math.min(room.remaining(), other.messageEnd - at);
      room.put(other.data, at, count);
      filled(count);
      at += count;
    }
  }

  /** How many bytes have not been consumed. */
  public int size() {
    return end - start;
  }

  @SuppressWarnings("ReferenceEquality") // a view belongs to one array
  private void moveTo(byte[] target) {
    System.arraycopy(data, start, target, 0, end - start);
    end -= start;
    start = 0;
    if (target != data) {
      data = target;
      view = ByteBuffer.wrap(target);
    }
  }

  /** Opens the oldest message, if all of it is here. It stays the oldest until {@link #consume}. */
  public boolean open() {
    if (end - start < HEADER) {
      return false;
    }
    int length = Bytes.int32(data, start + 1);
    if (length < 4 || length >= longestOf(type())) {
      throw new ProtocolViolation("bytes that are no PostgreSQL message");
    }
    if (length >= end - start) {
      return false;
    }
    position = start + HEADER;
    messageEnd = start + 1 + length;
    return true;
  }

  /** So that garbage is refused at its header, and not waited for. */
  private static int longestOf(char type) {
    return switch (type) {
      case 'D', 'd', 'T', 't', 'E', 'N', 'A' -> LONGEST_MESSAGE;
      case 'C', 'G', 'H', 'K', 'R', 'S', 'W', 'v' -> LONGEST_SHORT_MESSAGE;
      case '1', '2', '3', 'I', 'Z', 'c', 'n', 's' -> HEADER + 1;
      default -> 0;
    };
  }

  /** Lets go of the room that a huge message took. */
  public void trim() {
    if (data.length > LARGEST_READ && size() < INITIAL_CAPACITY) {
      moveTo(new byte[LARGEST_READ]);
    }
  }

  /** Goes back to the start of the open message. */
  public MessageReader rewind() {
    position = start + HEADER;
    return this;
  }

  public void consume() {
    start = messageEnd;
  }

  public char type() {
    return (char) data[start];
  }

  /** The bytes behind {@link #position}, valid until the next {@link #space}. */
  public byte[] array() {
    return data;
  }

  public int position() {
    return position;
  }

  public int remaining() {
    return messageEnd - position;
  }

  /** Passes over bytes of the open message, and returns where they start. */
  public int skip(int count) {
    if (count < 0 || count > remaining()) {
      throw new ProtocolViolation("a '" + type() + "' message shorter than its contents");
    }
    position += count;
    return position - count;
  }

  public byte int8() {
    return data[skip(1)];
  }

  public int uint16() {
    return Bytes.int16(data, skip(2)) & 0xffff;
  }

  public int int32() {
    return Bytes.int32(data, skip(4));
  }

  public String cstring() {
    int length = 0;
    while (length < remaining() && data[position + length] != 0) {
      length++;
    }
    return new String(data, skip(length + 1), length, UTF_8);
  }

  public String peekCstring() {
    int from = position;
    String text = cstring();
    position = from;
    return text;
  }

  /** A copy of what is left of the open message. */
  public byte[] rest() {
    return Arrays.copyOfRange(data, skip(remaining()), messageEnd);
  }

  /** Whether what is left of the open message is exactly these bytes. */
  public boolean restEquals(byte[] expected) {
    return Arrays.equals(data, position, messageEnd, expected, 0, expected.length);
  }

  public ProtocolViolation unexpected() {
    return new ProtocolViolation("an unexpected '" + type() + "' message");
  }

  /** Reads the fields of an ErrorResponse or a NoticeResponse. */
  public Map<Character, String> fields() {
    Map<Character, String> fields = new HashMap<>();
    for (byte code = int8(); code != 0; code = int8()) {
      fields.put((char) code, cstring());
    }
    return fields;
  }
}
