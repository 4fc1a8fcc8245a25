package dev.penstock.example;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import java.io.IOException;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OutageIT {
  private static final List<String> PATHS =
      List.of("/async/1", "/sync/1", "/pooled/1", "/database/1", "/r2dbc/1", "/stream/1");

  @AutoClose private final PostgresServer server = PostgresServer.start();
  @AutoClose private final Relay relay = Relay.to(server.host(), server.port(), Duration.ZERO);
  @AutoClose private RunningService service;

  @Test
  void startsWithoutItsDatabaseAndOutlivesARestart() throws IOException {
    server.stop();
    service = RunningService.on(server.url());
    for (int outage = 0; outage < 2; outage++) {
      server.stop();
      assertUnavailable();
      server.resume();
      awaitRecovery();
    }
    assertThat(service.log()).doesNotContain(server.password());
  }

  @Test
  void givesUpOnASilentDatabase() {
    service =
        RunningService.on(
            "jdbc:postgresql://127.0.0.1:%d/%s?user=%s&password=%s"
                .formatted(relay.port(), server.database(), server.user(), server.password()));
    awaitRecovery();
    relay.silence(true);
    assertUnavailable();
    relay.silence(false);
    awaitRecovery();
  }

  private void assertUnavailable() {
    assertUnavailable(List.of("/async/1", "/pooled/1", "/database/1", "/r2dbc/1", "/stream/1"));
    assertUnavailable(List.of("/sync/1")); // Alone, since it blocks the other routes' threads.
  }

  /** Were each request to wait its turn for a timeout, the last would miss the deadline. */
  private void assertUnavailable(List<String> paths) {
    var responses =
        Collections.nCopies(20, paths).stream()
            .flatMap(List::stream)
            .map(path -> service.send(path, BodyHandlers.ofString()))
            .toList();
    for (var pending : responses) {
      var response = pending.join();
      assertThat(response.statusCode()).as("%s", response.uri()).isEqualTo(503);
      assertThat(response.body())
          .startsWith("The database is unavailable: ")
          .doesNotContain(server.password());
    }
    assertThat(service.get("/none/up").body()).isEqualTo("up");
  }

  private void awaitRecovery() {
    for (String path : PATHS) {
      await(path)
          .atMost(30, SECONDS)
          .untilAsserted(() -> assertThat(service.get(path).body().strip()).isEqualTo("1"));
    }
  }
}
