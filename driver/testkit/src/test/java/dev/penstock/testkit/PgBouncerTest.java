package dev.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class PgBouncerTest {
  private final PostgresServer server = PostgresServer.shared();

  @Test
  void clientsShareABackendUntilItIsClosed() {
    var bouncer = PgBouncer.withPreparedStatements(server, Map.of("default_pool_size", "1"));
    try (bouncer) {
      Psql first = backend(bouncer);
      assertThat(first.output()).as(first.errors()).containsOnlyDigits();
      assertThat(backend(bouncer)).isEqualTo(first);
    }
    assertThat(backend(bouncer).errors()).contains("refused");
  }

  @Test
  void aBadSettingIsReportedInPgBouncersWords() {
    assertThatThrownBy(
            () -> PgBouncer.withoutPreparedStatements(server, Map.of("pool_mode", "none")))
        .hasMessageContaining("pool_mode");
  }

  private static Psql backend(PgBouncer bouncer) {
    return Psql.run(bouncer.url(), Map.of(), "select pg_backend_pid()");
  }
}
