package dev.penstock.faults;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.error.PenstockException;
import dev.penstock.faults.Tamperer.Message;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Every kind of work, on a real server of whose messages one in a few dozen is damaged. */
class ReplyFuzzTest extends Fixture {
  private static final int ROUNDS = Integer.getInteger("penstock.fuzzRounds", 1) * 20;
  private static final int CLIENTS = 4;
  private static final int QUIET_MILLIS = 30;
  private static final String TYPES = "123ACDEGHIKNRSTVWZcdnstv";

  private final AtomicInteger failures = new AtomicInteger();

  @Test
  void everyFutureSettlesWithAValueOrTheDriversOwnException() throws Exception {
    var clients = new ArrayList<Database>();
    for (int seed = 0; seed < CLIENTS; seed++) {
      var random = new Random(seed);
      Function<Message, byte[]> rewrite =
          message -> random.nextInt(60) == 0 ? damage(message, random) : message.framed();
      clients.add(open(closeAfterTest(new Tamperer(rewrite, QUIET_MILLIS)).builder()));
    }

    for (int round = 0; round < ROUNDS; round++) {
      clients.stream().map(Work::ofEveryKind).flatMap(List::stream).toList().forEach(this::judge);
    }
    assertThat(failures).hasValueBetween(ROUNDS, 11 * CLIENTS * ROUNDS);
  }

  private void judge(Work work) {
    Throwable failure = work.failure();
    if (failure != null) {
      failures.incrementAndGet();
      assertThat(failure).as(work.name()).isInstanceOf(PenstockException.class);
      for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
        assertThat(cause).as(work.name()).isNotInstanceOf(Error.class);
      }
    }
  }

  private static byte[] damage(Message message, Random random) {
    var mutator = new Mutator(random);
    char type = TYPES.charAt(random.nextInt(TYPES.length()));
    byte[] whole = message.framed();
    return switch (random.nextInt(8)) {
      case 0 -> new byte[0];
      case 1 -> join(whole, whole);
      case 2 -> mutator.mutate(whole);
      case 3 -> new Message(type, message.body()).framed();
      case 4 -> join(plausible(type).framed(), whole);
      case 5 -> plausible(type).framed();
      default -> new Message(message.type(), mutator.mutate(message.body())).framed();
    };
  }

  /** A message that is well formed, and wrong only for where it comes. */
  private static Message plausible(char type) {
    String body =
        switch (type) {
          case 'A' -> "\0\0\0\1channel\0\0";
          case 'C' -> "COMMIT\0";
          case 'D', 'T', 't' -> "\0\0";
          case 'E', 'N' -> "SERROR\0C0A000\0Mmade up\0\0";
          case 'G', 'H', 'W' -> "\0\0\0";
          case 'S' -> "DateStyle\0German\0";
          case 'Z' -> "T";
          default -> "";
        };
    return new Message(type, body.getBytes(US_ASCII));
  }

  private static byte[] join(byte[] first, byte[] second) {
    return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
  }
}
