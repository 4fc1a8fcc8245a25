package dev.penstock.failover;

import static org.junit.jupiter.api.Timeout.ThreadMode.SEPARATE_THREAD;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** Opens pools on lists of loopback ports, and closes them after each test. */
@Timeout(value = 60, threadMode = SEPARATE_THREAD)
abstract class Fixture {
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @AfterEach
  @Timeout(value = 40, threadMode = SEPARATE_THREAD)
  void closeAll() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }

  <T extends AutoCloseable> T closeAfterTest(T resource) {
    opened.push(resource);
    return resource;
  }

  /** Logs in as {@code server}'s user, whom its standbys and poolers know too. */
  static String url(PostgresServer server, String options, int... ports) {
    String hosts =
        Arrays.stream(ports).mapToObj(port -> "127.0.0.1:" + port).collect(Collectors.joining(","));
    return "postgresql://%s:%s@%s/%s?%s"
        .formatted(server.user(), server.password(), hosts, server.database(), options);
  }

  Database open(PostgresServer server, String options, int... ports) {
    return open(Penstock.builder().url(url(server, options, ports)));
  }

  Database open(Database.Builder builder) {
    return closeAfterTest(builder.build());
  }

  Relay relay(PostgresServer server) {
    return closeAfterTest(Relay.to(server.host(), server.port(), Duration.ZERO));
  }

  /**
   * A port that refuses connections. It is a client's end, since a closed listener may accept a
   * moment longer, and its port may go to another.
   */
  int deadPort(PostgresServer server) {
    try {
      InetAddress host = InetAddress.getByName(server.host());
      return closeAfterTest(new Socket(host, server.port(), host, 0)).getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A port that accepts connections and never answers. */
  int silentPort(PostgresServer server) {
    Relay relay = relay(server);
    relay.silence(true);
    return relay.port();
  }
}
