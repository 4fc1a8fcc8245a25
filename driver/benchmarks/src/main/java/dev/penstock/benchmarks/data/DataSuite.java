package dev.penstock.benchmarks.data;

import static dev.penstock.benchmarks.Contender.penstock;
import static dev.penstock.benchmarks.client.Driver.LIMIT;
import static dev.penstock.benchmarks.client.Driver.PENSTOCK;
import static dev.penstock.benchmarks.client.Driver.PENSTOCK_DATABASE;
import static dev.penstock.benchmarks.client.Driver.PGJDBC;
import static dev.penstock.benchmarks.client.Driver.R2DBC;
import static dev.penstock.benchmarks.client.Driver.VERTX;
import static dev.penstock.benchmarks.client.Load.bulk;
import static dev.penstock.benchmarks.client.Load.inFlight;
import static dev.penstock.benchmarks.client.Load.waitingThreads;
import static dev.penstock.benchmarks.client.Workload.READ_ARRAYS;
import static dev.penstock.benchmarks.client.Workload.READ_MIXED;
import static dev.penstock.benchmarks.client.Workload.READ_TEXTS;
import static dev.penstock.benchmarks.client.Workload.STORE;
import static dev.penstock.benchmarks.client.Workload.TIMED_ECHO;

import dev.penstock.benchmarks.Case;
import dev.penstock.benchmarks.Pace;
import dev.penstock.benchmarks.Size;
import dev.penstock.benchmarks.Stage;
import dev.penstock.benchmarks.Suite;
import dev.penstock.benchmarks.client.DatabaseClient;
import dev.penstock.benchmarks.client.Driver;
import dev.penstock.benchmarks.client.Load;
import dev.penstock.benchmarks.client.Table;
import dev.penstock.benchmarks.client.Tables;
import dev.penstock.testkit.ServerOptions;
import java.sql.SQLException;
import java.util.List;

/** Reading and storing many rows, and short queries beside a slow one. */
public final class DataSuite implements Suite {
  private static final Driver RECORDS =
      Driver.of(penstock("penstock-records"), (at, setting) -> DatabaseClient.mapping(at));
  private static final Driver COPY =
      Driver.of(penstock("penstock-copy"), (at, setting) -> DatabaseClient.copying(at));
  private static final Driver POOL =
      Driver.of(penstock("penstock-pool"), (at, setting) -> DatabaseClient.pooled(at, false));
  private static final Driver POOL_SLOW =
      Driver.of(penstock("penstock-pool-slow"), (at, setting) -> DatabaseClient.pooled(at, true));

  private final Tables tables = new Tables();

  @Override
  public String name() {
    return "data";
  }

  @Override
  public List<Case> cases(Size size) {
    return List.of(
        read("read-texts", bulk(rows(size), READ_TEXTS)),
        read("read-mixed", bulk(rows(size), READ_MIXED)),
        read("read-arrays", bulk(rows(size), READ_ARRAYS)),
        tables.newCase(
            "store",
            bulk(size.pick(200, 5000, 10_000, 10_000), STORE),
            COPY,
            PENSTOCK_DATABASE,
            PGJDBC.named("pgjdbc-rewrite").trying("rewrite"),
            PGJDBC.named("pgjdbc-copy").trying("copy"),
            VERTX),
        tables.newCase("slow-query-1", inFlight(1, TIMED_ECHO), POOL, POOL_SLOW).unranked(),
        tables
            .newCase("slow-query-16", waitingThreads(16, TIMED_ECHO), POOL, POOL_SLOW)
            .unranked());
  }

  /** There are twelve JVMs, and most have few paths to warm up. */
  @Override
  public Pace pace(Size size) {
    Pace usual = Pace.of(size);
    return new Pace(usual.warmUp().dividedBy(2), usual.turn(), usual.turns());
  }

  @Override
  public void setUp(Stage stage) throws SQLException {
    tables.createOn(stage.server(new ServerOptions()));
    for (Table table : Table.values()) {
      tables.fill(table, rows(stage.size()));
    }
  }

  private static int rows(Size size) {
    return size.pick(200, 5000, 10_000, 50_000);
  }

  private Case read(String name, Load load) {
    return tables.newCase(
        name,
        load,
        PENSTOCK,
        PENSTOCK_DATABASE,
        RECORDS,
        PGJDBC.trying("plain", "cursor"),
        VERTX,
        R2DBC,
        // A long reply comes fastest if the server never has to wake the reader.
        LIMIT.trying("spin", "spin text", "long-pause", "long-pause text"));
  }
}
