package dev.penstock.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import dev.penstock.testkit.PostgresServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StreamIT {
  private static final long ENDLESS = 999_999_999_999_999_999L;
  private static final PostgresServer SERVER = PostgresServer.shared();
  @AutoClose private static final RunningService SERVICE = RunningService.on(SERVER.url());

  @Test
  void givesALinePerRowAndReturnsItsConnection() {
    assertThat(SERVICE.get("/stream/0").body()).isEmpty();
    for (int moreThanThePoolHolds = 0; moreThanThePoolHolds < 50; moreThanThePoolHolds++) {
      assertThat(SERVICE.get("/stream/3").body()).isEqualTo("1\n2\n3\n");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "1.5", "ten", "1;2", "9223372036854775808"})
  void aBadCountIsRefused(String n) {
    var response = SERVICE.get("/stream/" + n);
    assertThat(response.statusCode()).isEqualTo(400);
    assertThat(response.body()).contains("whole number");
  }

  @Test
  void aStalledClientHoldsUpOnlyItsOwnQueryAndGetsMoreRowsThanTheHeapHolds() throws IOException {
    long rows = 10_000_000;
    try (var lines = open(rows)) {
      // For longer than the network timeout, which must not mistake this for a silent server.
      await()
          .during(Duration.ofSeconds(4))
          .atMost(Duration.ofSeconds(60))
          .until(() -> streams("count(*) filter (where wait_event = 'ClientWrite')") == 1);
      assertThat(SERVICE.get("/async/free").body()).isEqualTo("free");

      long matching = 0;
      while (Long.toString(matching + 1).equals(lines.readLine())) {
        matching++;
      }
      assertThat(matching).isEqualTo(rows);
      assertThat(lines.readLine()).isNull();
    }
  }

  @Test
  void hangingUpStopsTheQuery() throws Exception {
    try (var lines = open(ENDLESS)) {
      assertThat(lines.readLine()).isEqualTo("1");
      assertThat(streams("count(*)")).isEqualTo(1);
    }
    await().until(() -> streams("count(*)") == 0);
  }

  @Test
  void aStreamThatBreaksDoesNotLookComplete() throws Exception {
    try (var lines = open(ENDLESS)) {
      assertThat(lines.readLine()).isEqualTo("1");
      assertThat(streams("count(pg_terminate_backend(pid))")).isEqualTo(1);
      assertThatIOException().isThrownBy(() -> lines.transferTo(Writer.nullWriter()));
    }
  }

  private static BufferedReader open(long n) {
    var response = SERVICE.send("/stream/" + n, BodyHandlers.ofInputStream()).join();
    return new BufferedReader(new InputStreamReader(response.body(), UTF_8));
  }

  /** An aggregate over the server's running streams. */
  private static long streams(String aggregate) throws SQLException {
    String sql =
        "select %s from pg_stat_activity where state = 'active' and query like 'select generate%%'";
    try (var connection =
            DriverManager.getConnection(SERVER.jdbcUrl(), SERVER.user(), SERVER.password());
        var rows = connection.createStatement().executeQuery(sql.formatted(aggregate))) {
      rows.next();
      return rows.getLong(1);
    }
  }
}
