package dev.penstock.internal.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FramingTest {
  @Test
  void messagesSurviveBeingCutAnywhere() {
    Random random = new Random(1);
    WireBuffer out = new WireBuffer();
    MessageReader in = new MessageReader();
    Queue<byte[]> expected = new ArrayDeque<>();
    for (int sent = 0; sent < 2_000 || !expected.isEmpty(); ) {
      if (sent < 2_000 && random.nextBoolean()) {
        byte[] body = new byte[random.nextInt(1 << random.nextInt(20))];
        random.nextBytes(body);
        out.begin('D').bytes(body).end();
        expected.add(body);
        sent++;
      }
      ByteBuffer from = out.pending();
      ByteBuffer to = in.space();
      assertThat(to.hasRemaining()).isTrue();
      int count = Math.min(1 << random.nextInt(19), Math.min(from.remaining(), to.remaining()));
      to.put(from.limit(from.position() + count));
      out.drained(count);
      in.filled(count);
      for (; in.open(); in.consume()) {
        assertThat(in.restEquals(expected.remove())).isTrue();
      }
    }
    assertThat(out.size()).isZero();
  }

  @Test
  void aClaimedLengthAllocatesNothing() {
    MessageReader in = reading(ByteBuffer.allocate(5).put((byte) 'D').putInt(1 << 29).array());

    assertThat(in.open()).isFalse();
    assertThat(in.space().capacity()).isLessThan(1 << 20);
  }

  @Test
  void httpIsNoMessage() {
    MessageReader in = reading("HTTP/1.1 400 Bad Request".getBytes(US_ASCII));

    assertThatThrownBy(in::open).isInstanceOf(ProtocolViolation.class);
  }

  @Test
  void readingPastAMessageIsRefused() {
    MessageReader in = reading(new byte[] {'C', 0, 0, 0, 6, 'n', 'o', 0});

    assertThat(in.open()).isTrue();
    assertThatThrownBy(in::cstring).isInstanceOf(ProtocolViolation.class);
  }

  private static MessageReader reading(byte[] bytes) {
    MessageReader in = new MessageReader();
    in.space().put(bytes);
    in.filled(bytes.length);
    return in;
  }
}
