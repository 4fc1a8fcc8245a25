package dev.penstock.benchmarks.scale;

import dev.penstock.benchmarks.Case;
import dev.penstock.benchmarks.Contender;
import dev.penstock.benchmarks.Entry;
import dev.penstock.benchmarks.Meter;
import dev.penstock.benchmarks.Pace;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.Size;
import dev.penstock.benchmarks.Stage;
import dev.penstock.benchmarks.Suite;
import dev.penstock.benchmarks.client.Client;
import dev.penstock.benchmarks.client.Driver;
import dev.penstock.benchmarks.client.Turn;
import dev.penstock.benchmarks.client.Workload;
import dev.penstock.testkit.ServerOptions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Penstock alone, on work that grows tenfold with each step. A linear cost keeps the rate level.
 */
public final class ScaleSuite implements Suite {
  @Override
  public String name() {
    return "scale";
  }

  @Override
  public List<Case> cases(Size size) {
    boolean tiny = size == Size.TINY;
    var cases = new ArrayList<Case>();
    for (int rows : tiny ? List.of(100, 1000) : List.of(10_000, 100_000, 1_000_000)) {
      cases.add(step("rows", rows, "rows", reading(rows, false), reading(rows, true)));
    }
    for (int queries : tiny ? List.of(10, 100) : List.of(1000, 10_000, 100_000)) {
      cases.add(
          step(
              "in-flight",
              queries,
              "queries",
              submitting(Driver.PENSTOCK, queries),
              submitting(Driver.PENSTOCK_DATABASE, queries)));
    }
    return cases;
  }

  /** A small step's turn is as long as a large one's, so that both meet garbage collections. */
  @Override
  public Pace pace(Size size) {
    Pace usual = Pace.of(size);
    return new Pace(usual.warmUp(), usual.turn().multipliedBy(5), usual.turns());
  }

  @Override
  public void setUp(Stage stage) throws SQLException {
    stage.server(new ServerOptions());
  }

  private static Case step(String dimension, int size, String unit, Entry... entries) {
    return new Case(dimension + "-" + size, unit, List.of(entries))
        .factor("dimension", dimension)
        .factor("size", size)
        .inGroup(dimension)
        .unranked();
  }

  private static Entry reading(int rows, boolean streamed) {
    return Contender.penstock(streamed ? "penstock-stream" : "penstock-list")
        .inJvm((address, setting) -> new SeriesReader(address, rows, streamed));
  }

  private static Entry submitting(Driver driver, int queries) {
    return driver
        .contender()
        .inJvm(
            (address, setting) -> new Burst(driver.connector().connect(address, setting), queries));
  }

  /** Submits all its queries at once, and waits for the last answer. */
  private record Burst(Client client, int queries) implements Runner {
    @Override
    public Sample turn(Duration length) throws Exception {
      Turn.Requests echoes = Workload.ECHO.requests(client, 1);
      return Meter.repeat(
          length, 1, () -> new Turn(echoes, queries, false, false).measure(Duration.ZERO, 1));
    }

    @Override
    public void close() throws Exception {
      client.close();
    }
  }
}
