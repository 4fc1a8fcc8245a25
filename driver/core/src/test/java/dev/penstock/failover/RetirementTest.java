package dev.penstock.failover;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetirementTest extends Fixture {
  private static final String SLOW = "select pg_backend_pid()::text from pg_sleep(0.3)";

  private final PostgresServer server = PostgresServer.shared();

  @ParameterizedTest
  @CsvSource({
    "EVERYDAY, max_lifetime", "ADBA, max_lifetime",
    "EVERYDAY, idle_timeout", "ADBA, idle_timeout"
  })
  void anUnusedConnectionIsClosedAndReplacedOnDemand(Api api, String limit) {
    Relay relay = relay(server);
    Database db = open(server, limit + "=100", relay.port());
    String first = api.backend(db);
    eventually(() -> assertThat(relay.connections()).isZero());
    assertThat(api.backend(db)).isNotEqualTo(first);
  }

  @ParameterizedTest
  @EnumSource
  void steadyWorkMovesToNewConnectionsWithoutAFailure(Api api) {
    Database db = open(server, "max_lifetime=100", server.port());
    var backends = new HashSet<String>();
    // More than the pool can hold at once.
    while (backends.size() <= 12) {
      IntStream.range(0, 8)
          .mapToObj(i -> api.submit(db, "select pg_backend_pid()::text"))
          .toList()
          .forEach(answer -> backends.add(await(answer)));
    }
    assertThat(backends).allMatch(pid -> pid.matches("\\d+"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"max_lifetime", "idle_timeout"})
  void runningWorkOutlivesTheLimit(String limit) {
    Database db = open(server, limit + "=50", server.port());
    List<CompletableFuture<String>> statements =
        List.of(Api.EVERYDAY.submit(db, SLOW), Api.ADBA.submit(db, SLOW));
    try (var rows = db.sql("select generate_series(1, 100000)").stream(Integer.class)) {
      var stream = rows.iterator();
      stream.next();
      db.transactionBlocking(
          tx -> {
            String before = await(tx.sql("select pg_backend_pid()::text").one(String.class));
            statements.forEach(statement -> assertThat(await(statement)).containsOnlyDigits());
            return assertThat(await(tx.sql(SLOW).one(String.class))).isEqualTo(before);
          });
      assertThat(stream).toIterable().hasSize(99_999);
    }
  }
}
