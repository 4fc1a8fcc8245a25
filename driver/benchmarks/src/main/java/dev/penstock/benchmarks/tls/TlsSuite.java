package dev.penstock.benchmarks.tls;

import static dev.penstock.benchmarks.client.Driver.PENSTOCK;
import static dev.penstock.benchmarks.client.Driver.VERTX;
import static dev.penstock.benchmarks.client.Load.inFlight;
import static dev.penstock.benchmarks.client.Workload.ECHO;

import dev.penstock.benchmarks.Case;
import dev.penstock.benchmarks.Size;
import dev.penstock.benchmarks.Stage;
import dev.penstock.benchmarks.Suite;
import dev.penstock.benchmarks.client.AdbaClient;
import dev.penstock.benchmarks.client.Contenders;
import dev.penstock.benchmarks.client.Driver;
import dev.penstock.benchmarks.client.Tables;
import dev.penstock.benchmarks.client.VertxClient;
import dev.penstock.testkit.Identity;
import dev.penstock.testkit.ServerOptions;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * The echo with and without TLS. Most drivers use TLS if it is offered, so echo's server has none.
 */
public final class TlsSuite implements Suite {
  private static final Driver PENSTOCK_TLS =
      Driver.of(
          Contenders.PENSTOCK.named("penstock-tls"),
          (address, setting) -> AdbaClient.penstock(address, "sslmode=require", null));
  private static final Driver VERTX_TLS =
      Driver.of(
          Contenders.VERTX.named("vertx-tls"),
          (address, setting) -> new VertxClient(address, true));

  private final Tables tables = new Tables();

  @Override
  public String name() {
    return "tls";
  }

  @Override
  public List<Case> cases(Size size) {
    return Stream.of(1, 16, 256)
        .map(
            depth ->
                tables.newCase(
                    "tls-" + depth,
                    inFlight(depth, ECHO),
                    PENSTOCK,
                    PENSTOCK_TLS,
                    VERTX,
                    VERTX_TLS))
        .toList();
  }

  @Override
  public void setUp(Stage stage) throws SQLException {
    tables.createOn(stage.server(new ServerOptions().tls(Identity.named("bench").selfSigned())));
  }
}
