package dev.penstock.benchmarks.echo;

import dev.penstock.benchmarks.Case;
import dev.penstock.benchmarks.Meter;
import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.client.AdbaClient;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.BareLogin;
import dev.penstock.benchmarks.client.Contenders;
import dev.penstock.benchmarks.client.R2dbcClient;
import dev.penstock.benchmarks.client.VertxClient;
import io.r2dbc.postgresql.PostgresqlConnectionConfiguration;
import io.r2dbc.postgresql.PostgresqlConnectionFactory;
import io.r2dbc.spi.ConnectionFactory;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.Session;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;
import reactor.core.publisher.Flux;

/** Opens a connection, runs one query and closes it, over and over, from one long-lived factory. */
final class Logins implements Runner {
  private static final String USER = "visitor";
  private static final String PASSWORD = "only-for-this-throwaway-server";

  /** The server trusts only its own user, and asks any other for SCRAM. */
  static final String CREATE_USER = "create user " + USER + " password '" + PASSWORD + "'";

  /** Its answer shows whether the connection is really new. */
  private static final String QUERY = "select pg_backend_pid()";

  private final Callable<Integer> visit;
  private final Runnable closeFactory;
  private int lastBackend;

  private Logins(Callable<Integer> visit, Runnable closeFactory) {
    this.visit = visit;
    this.closeFactory = closeFactory;
  }

  static Case newCase(String name) {
    return new Case(
        name,
        "connections",
        List.of(
            Contenders.PENSTOCK.inJvm(
                (at, setting) ->
                    adba(
                        AdbaClient.PENSTOCK,
                        at.jdbcUrl() + "?sslmode=disable&max_idle_resources=0")),
            Contenders.PENSTOCK_R2DBC.inJvm(
                (at, setting) -> r2dbc(R2dbcClient.penstock(at, USER + ":" + PASSWORD))),
            Contenders.PGJDBC.inJvm((at, setting) -> pgjdbc(at)),
            Contenders.VERTX.inJvm((at, setting) -> vertx(at)),
            Contenders.R2DBC.inJvm((at, setting) -> r2dbc(at)),
            Contenders.PGADBA.inJvm((at, setting) -> adba(AdbaClient.PGADBA, at.jdbcUrl())),
            Contenders.LIMIT.inJvm(
                (at, setting) -> new Logins(new BareLogin(at, QUERY)::query, () -> {}))));
  }

  @Override
  public Sample turn(Duration length) throws Exception {
    return Meter.measure(() -> visitFor(length));
  }

  @Override
  public void close() {
    closeFactory.run();
  }

  private long visitFor(Duration length) throws Exception {
    long end = System.nanoTime() + length.toNanos();
    long visits = 0;
    do {
      int backend = visit.call();
      if (backend <= 0 || backend == lastBackend) {
        throw Problem.wrong("backend " + backend + " is not a new one");
      }
      lastBackend = backend;
      visits++;
    } while (System.nanoTime() - end < 0);
    return visits;
  }

  private static Runner adba(String factory, String url) {
    DataSource source =
        AdbaClient.builder(factory).url(url).username(USER).password(PASSWORD).build();
    return new Logins(
        () -> {
          Session session = source.getSession();
          int backend = await(session.<Integer>rowOperation(QUERY).collect(AdbaClient.SUM_OF_ROWS));
          // Until it is closed, a pool could still hand the connection to the next session.
          await(session.closeOperation());
          return backend;
        },
        source::close);
  }

  private static <T extends @Nullable Object> T await(Operation<T> operation) throws Exception {
    return operation.submit().getCompletionStage().toCompletableFuture().get(20, TimeUnit.SECONDS);
  }

  private static Runner pgjdbc(Address address) {
    var source = new PGSimpleDataSource();
    // The assumed version saves the query that would set up the connection.
    source.setUrl(address.jdbcUrl() + "?sslmode=disable&assumeMinServerVersion=10");
    return new Logins(
        () -> {
          try (Connection connection = source.getConnection(USER, PASSWORD);
              Statement statement = connection.createStatement();
              ResultSet rows = statement.executeQuery(QUERY)) {
            rows.next();
            return rows.getInt(1);
          }
        },
        () -> {});
  }

  private static Runner vertx(Address address) {
    var options =
        new PgConnectOptions()
            .setHost(address.host())
            .setPort(address.port())
            .setDatabase(address.database())
            .setUser(USER)
            .setPassword(PASSWORD);
    return new Logins(
        () ->
            PgConnection.connect(VertxClient.VERTX, options)
                .compose(open -> open.query(QUERY).execute().eventually(open::close))
                .await()
                .iterator()
                .next()
                .getInteger(0),
        () -> {});
  }

  private static Runner r2dbc(Address address) {
    return r2dbc(
        new PostgresqlConnectionFactory(
            PostgresqlConnectionConfiguration.builder()
                .host(address.host())
                .port(address.port())
                .database(address.database())
                .username(USER)
                .password(PASSWORD)
                .autodetectExtensions(false)
                .tcpNoDelay(true)
                .build()));
  }

  private static Runner r2dbc(ConnectionFactory factory) {
    return new Logins(
        () ->
            Objects.requireNonNull(
                Flux.usingWhen(
                        factory.create(),
                        open ->
                            Flux.from(open.createStatement(QUERY).execute())
                                .concatMap(result -> result.map(row -> row.get(0, Integer.class))),
                        open -> open.close())
                    .blockLast()),
        () -> {});
  }
}
