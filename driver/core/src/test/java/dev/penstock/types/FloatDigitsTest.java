package dev.penstock.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Row;
import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import dev.penstock.testkit.PgBouncer;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import dev.penstock.type.Geometry;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Floats are exact on a server whose extra_float_digits would round their text. */
@Timeout(60)
class FloatDigitsTest {
  private static final double SUM = 0.1 + 0.2;
  private static final String SUM_SQL = "0.1::float8 + 0.2::float8";
  private static PostgresServer server;
  private int statements;

  record Boxed(double value) {}

  @BeforeAll
  static void startTheServer() {
    server = PostgresServer.start(Map.of("extra_float_digits", "0"));
  }

  @AfterAll
  static void stopTheServer() {
    server.close();
  }

  private static Database open(String url) {
    return Penstock.builder().url(url).maxConnections(1).build();
  }

  /** A statement that is new, so that its result would come as text. */
  private <T> T first(SqlClient client, String expression, Class<T> type) {
    String sql = "select " + expression.formatted(SUM_SQL) + " -- " + statements++;
    return client.sql(sql).one(Row.class).join().get(0, type);
  }

  private boolean assertExact(SqlClient client) {
    var copied = new ByteArrayOutputStream();
    client.copyOut("copy (select " + SUM_SQL + ") to stdout", copied).join();
    assertThat(copied.toString(UTF_8)).isEqualTo(SUM + "\n");
    assertThat(first(client, "%s", Double.class)).isEqualTo(SUM);
    assertThat(first(client, "1.0000001::float4", Float.class)).isEqualTo(1.0000001f);
    assertThat(first(client, "row(%s)", Boxed.class)).isEqualTo(new Boxed(SUM));
    assertThat(first(client, "point(%s, 1)", Geometry.Point.class))
        .isEqualTo(new Geometry.Point(SUM, 1));
    return true;
  }

  @Test
  void textIsExactAlsoAfterARollbackAndAReset() {
    try (Database db = open(server.url())) {
      assertThatThrownBy(() -> db.transactionBlocking(tx -> tx.sql("select 1 / 0").count().join()))
          .hasMessageContaining("division by zero");
      assertExact(db);
      db.script("set work_mem = '5MB'").join();
      assertExact(db);
      db.sessionBlocking(
          session -> {
            session.script("discard all").join();
            return assertExact(session);
          });
    }
  }

  @Test
  void aFirstStatementStillStandsAlone() {
    try (Database db = open(server.url())) {
      db.script("vacuum pg_am").join();
      assertExact(db);
    }
    try (Database db = open(server.url())) {
      db.transactionBlocking(Tx.repeatableRead(), this::assertExact);
    }
  }

  @Test
  void aSessionsOwnSettingStaysButRoundsNoResult() {
    try (Database db = open(server.url())) {
      db.sessionBlocking(
          session -> {
            session.script("set extra_float_digits = -3").join();
            assertThat(first(session, "%s", Double.class)).isEqualTo(SUM);
            return assertThat(first(session, "(%s)::text", String.class)).isEqualTo("0.3");
          });
      assertExact(db);
    }
  }

  @Test
  void theFirstQueryTakesNoMoreRoundTripsThanAnyOther() {
    try (Relay relay = Relay.to(server.host(), server.port(), Duration.ofMillis(20));
        Database db = open(server.url(relay.port()))) {
      db.sessionBlocking(
          session -> {
            long before = relay.roundTrips();
            assertThat(first(session, "%s", Double.class)).isEqualTo(SUM);
            return assertThat(relay.roundTrips() - before).isOne();
          });
    }
  }

  @Test
  void aPoolerInSessionModeLetsTheDriverIn() {
    try (PgBouncer bouncer =
            PgBouncer.withoutPreparedStatements(server, Map.of("pool_mode", "session"));
        Database db = open(bouncer.url())) {
      assertExact(db);
    }
  }

  @Test
  void behindATransactionPoolerNothingIsLeftForOtherClients() {
    try (PgBouncer bouncer =
            PgBouncer.withoutPreparedStatements(server, Map.of("default_pool_size", "1"));
        Database db = open(bouncer.url() + "?transaction_pooling=true")) {
      assertExact(db);
      db.transactionBlocking(Tx.repeatableRead(), this::assertExact);
      db.script("select 1; select 2").join();
      db.script("vacuum pg_am").join();
      assertThat(db.sql("show extra_float_digits").one(String.class).join()).isEqualTo("0");
    }
  }
}
