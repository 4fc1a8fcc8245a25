package dev.penstock.benchmarks.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** Protocol messages that are built once, and then copied with a new parameter value. */
final class Replay {
  static final byte[] SYNC = message('S', ByteBuffer.allocate(0));

  private static final int PROTOCOL_3_0 = 0x30000;
  private static final int INT4 = 23;
  private static final short TEXT = 0;
  private static final short BINARY = 1;

  /** What follows the value: Bind's result format, and an Execute. */
  private static final int BYTES_AFTER_VALUE = 4 + 10;

  private final byte[] parse;
  private final byte[] bindAndExecute;

  Replay(String name, String sql) {
    this(name, sql, false);
  }

  Replay(String name, String sql, boolean textResults) {
    boolean hasValue = sql.contains("$1");
    ByteBuffer statement = body(name, sql).putShort((short) (hasValue ? 1 : 0));
    ByteBuffer bind =
        body("", name).putShort((short) 1).putShort(BINARY).putShort((short) (hasValue ? 1 : 0));
    if (hasValue) {
      statement.putInt(INT4);
      bind.putInt(Integer.BYTES).putInt(0);
    }
    bind.putShort((short) 1).putShort(textResults ? TEXT : BINARY);
    parse = message('P', statement);
    bindAndExecute = bytes(body().put(message('B', bind)).put(message('E', body("").putInt(0))));
  }

  static byte[] startup(Address address) {
    byte[] settings = bytes(body("user", address.user(), "database", address.database(), ""));
    return bytes(body().putInt(8 + settings.length).putInt(PROTOCOL_3_0).put(settings));
  }

  void prepare(ByteBuffer out) {
    out.put(parse);
  }

  void execute(ByteBuffer out) {
    out.put(bindAndExecute);
  }

  void execute(ByteBuffer out, int value) {
    execute(out);
    out.putInt(out.position() - BYTES_AFTER_VALUE - Integer.BYTES, value);
  }

  private static ByteBuffer body(String... strings) {
    ByteBuffer body = ByteBuffer.allocate(1024);
    for (String string : strings) {
      body.put(string.getBytes(UTF_8)).put((byte) 0);
    }
    return body;
  }

  private static byte[] message(char type, ByteBuffer body) {
    return bytes(body().put((byte) type).putInt(4 + body.position()).put(body.flip()));
  }

  private static byte[] bytes(ByteBuffer written) {
    byte[] bytes = new byte[written.position()];
    written.get(0, bytes);
    return bytes;
  }
}
