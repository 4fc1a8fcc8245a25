package dev.penstock.benchmarks.echo;

import static dev.penstock.benchmarks.client.Driver.LIMIT;
import static dev.penstock.benchmarks.client.Driver.PENSTOCK;
import static dev.penstock.benchmarks.client.Driver.PENSTOCK_DATABASE;
import static dev.penstock.benchmarks.client.Driver.PENSTOCK_R2DBC;
import static dev.penstock.benchmarks.client.Driver.PGJDBC;
import static dev.penstock.benchmarks.client.Driver.R2DBC;
import static dev.penstock.benchmarks.client.Driver.VERTX;
import static dev.penstock.benchmarks.client.Load.bulk;
import static dev.penstock.benchmarks.client.Load.inFlight;
import static dev.penstock.benchmarks.client.Load.waitingThreads;
import static dev.penstock.benchmarks.client.Workload.BATCH;
import static dev.penstock.benchmarks.client.Workload.ECHO;
import static dev.penstock.benchmarks.client.Workload.TRANSACTION;

import dev.penstock.benchmarks.Case;
import dev.penstock.benchmarks.Contender;
import dev.penstock.benchmarks.Server;
import dev.penstock.benchmarks.Size;
import dev.penstock.benchmarks.Stage;
import dev.penstock.benchmarks.Suite;
import dev.penstock.benchmarks.client.AdbaClient;
import dev.penstock.benchmarks.client.Contenders;
import dev.penstock.benchmarks.client.Driver;
import dev.penstock.benchmarks.client.Load;
import dev.penstock.benchmarks.client.Tables;
import dev.penstock.testkit.ServerOptions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Short statements on one connection, and new connections. */
public final class EchoSuite implements Suite {
  private static final Duration DELAY = Duration.ofMillis(2);
  private static final Driver PGADBA =
      Driver.of(Contenders.PGADBA, (address, setting) -> AdbaClient.pgAdba(address));
  private static final Driver PENSTOCK_TIMEOUT =
      Driver.of(
          Contender.penstock("penstock-timeout"),
          (address, setting) ->
              AdbaClient.penstock(address, "sslmode=disable", Duration.ofSeconds(10)));
  private static final Driver PENSTOCK_SPIN =
      Driver.of(
          Contender.penstock("penstock-spin"),
          (address, setting) ->
              AdbaClient.penstock(address, "sslmode=disable&spin_micros=50", null));

  private final Tables tables = new Tables();

  @Override
  public String name() {
    return "echo";
  }

  @Override
  public List<Case> cases(Size size) {
    return List.of(
        forAll("in-flight-1", inFlight(1, ECHO), PENSTOCK_SPIN),
        forAll("in-flight-16", inFlight(16, ECHO)),
        forAll("in-flight-256", inFlight(256, ECHO)),
        forAll("threads-50", waitingThreads(50, ECHO)),
        forAll("delayed-256", inFlight(size.pick(16, 256, 256, 256), ECHO)).delayed(DELAY),
        forAll("transaction", inFlight(1, TRANSACTION)).delayed(DELAY).countingRoundTrips(),
        forAll("batch", bulk(size.pick(200, 2000, 10_000, 10_000), BATCH)),
        tables.newCase("timeout-256", inFlight(256, ECHO), PENSTOCK, PENSTOCK_TIMEOUT).unranked(),
        Logins.newCase("connect"));
  }

  @Override
  public void setUp(Stage stage) throws SQLException {
    Server server = stage.server(new ServerOptions());
    tables.createOn(server);
    server.execute(Logins.CREATE_USER);
  }

  private Case forAll(String name, Load load, Driver... more) {
    Stream<Driver> all =
        Stream.of(PENSTOCK, PENSTOCK_DATABASE, PENSTOCK_R2DBC, PGJDBC, VERTX, R2DBC, PGADBA, LIMIT);
    return tables.newCase(name, load, Stream.concat(all, Stream.of(more)).toArray(Driver[]::new));
  }
}
