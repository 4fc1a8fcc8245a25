package dev.penstock.failover;

import static org.junit.jupiter.api.Timeout.ThreadMode.SEPARATE_THREAD;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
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

  /** A port that refuses connections. */
  int deadPort(PostgresServer server) {
    try (Relay closed = relay(server)) {
      return closed.port();
    }
  }

  /** A port that accepts connections and never answers. */
  int silentPort(PostgresServer server) {
    Relay relay = relay(server);
    relay.silence(true);
    return relay.port();
  }
}
