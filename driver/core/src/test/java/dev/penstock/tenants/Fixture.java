package dev.penstock.tenants;

import static dev.penstock.contract.Stages.await;
import static org.junit.jupiter.api.Timeout.ThreadMode.SEPARATE_THREAD;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.PgBouncer;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each test on a direct connection, and behind both kinds of PgBouncer. */
@ParameterizedClass(name = "{0}")
@EnumSource
@Timeout(value = 60, threadMode = SEPARATE_THREAD)
abstract class Fixture {
  private static final Map<String, String> FEW_BACKENDS =
      Map.of("default_pool_size", "3", "server_round_robin", "1", "auth_type", "trust");

  // These last as long as the JVM, since several classes share them.
  private static final PostgresServer server = PostgresServer.start();
  private static final PgBouncer plain = PgBouncer.withoutPreparedStatements(server, FEW_BACKENDS);
  private static final PgBouncer tracking = PgBouncer.withPreparedStatements(server, FEW_BACKENDS);

  /** The owner's view, which no policy hides anything from. */
  static final Database admin = Penstock.connect(server.url());

  static {
    server.authenticate(server.user(), "trust");
    await(admin.script("create role clerk; create role auditor"));
  }

  enum Path {
    DIRECT,
    PGBOUNCER,
    PGBOUNCER_WITH_PREPARED_STATEMENTS
  }

  @Parameter Path path;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }

  static void recreateSchema(String sql) {
    await(
        admin.script(
            "drop schema public cascade; create schema public; grant all on schema public to public;"
                + sql));
  }

  Database open(int size, Duration roundTrip) {
    int port =
        switch (path) {
          case DIRECT -> server.port();
          case PGBOUNCER -> plain.port();
          case PGBOUNCER_WITH_PREPARED_STATEMENTS -> tracking.port();
        };
    Relay relay = Relay.to(server.host(), port, roundTrip);
    opened.push(relay);
    Database.Builder builder =
        Penstock.builder().url(server.url(relay.port())).maxConnections(size);
    if (path != Path.DIRECT) {
      builder.option("transaction_pooling", "true");
    }
    if (path == Path.PGBOUNCER_WITH_PREPARED_STATEMENTS) {
      builder.option("statement_cache_size", "64");
    }
    Database db = builder.build();
    opened.push(db);
    return db;
  }
}
