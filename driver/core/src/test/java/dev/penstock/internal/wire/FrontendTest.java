package dev.penstock.internal.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.mapping.Parameters;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The five messages that run {@code select $1} with the binary int4 1, byte for byte. */
class FrontendTest {
  private static final byte[] STATEMENT = "q1".getBytes(US_ASCII);
  private static final byte[] PORTAL = "p1".getBytes(US_ASCII);

  private final Parameters one = new Parameters().set(0, 1, null);

  @Test
  void parse() {
    assertThat(hex(out -> Frontend.parse(out, STATEMENT, "select $1", one.oids())))
        .isEqualTo("500000001771310073656c65637420243100000100000017");
  }

  @Test
  void describeStatement() {
    assertThat(hex(out -> Frontend.describeStatement(out, STATEMENT)))
        .isEqualTo("440000000853713100");
  }

  @Test
  void bind() {
    assertThat(hex(out -> Frontend.bind(out, PORTAL, STATEMENT, one, new byte[0])))
        .isEqualTo("420000001a70310071310000010001000100000004000000010000");
  }

  @Test
  void execute() {
    assertThat(hex(out -> Frontend.execute(out, PORTAL, 0))).isEqualTo("450000000b70310000000000");
  }

  @Test
  void sync() {
    assertThat(hex(Frontend::sync)).isEqualTo("5300000004");
  }

  private static String hex(Consumer<WireBuffer> message) {
    WireBuffer out = new WireBuffer();
    message.accept(out);
    ByteBuffer pending = out.pending();
    byte[] bytes = new byte[pending.remaining()];
    pending.get(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
