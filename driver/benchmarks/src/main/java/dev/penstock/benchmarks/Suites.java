package dev.penstock.benchmarks;

import static dev.penstock.benchmarks.Contender.LIMIT;
import static dev.penstock.benchmarks.Contender.PENSTOCK;
import static dev.penstock.benchmarks.Contender.PENSTOCK_TIMEOUT;
import static dev.penstock.benchmarks.Contender.PGADBA;
import static dev.penstock.benchmarks.Contender.PGJDBC;
import static dev.penstock.benchmarks.Contender.R2DBC;
import static dev.penstock.benchmarks.Contender.VERTX;
import static dev.penstock.benchmarks.Load.inFlight;
import static dev.penstock.benchmarks.Load.waitingThreads;
import static dev.penstock.benchmarks.Workload.BATCH;
import static dev.penstock.benchmarks.Workload.ECHO;
import static dev.penstock.benchmarks.Workload.TRANSACTION;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Every suite, as a table of cases. */
final class Suites {
  private static final Duration DIRECT = Duration.ZERO;
  private static final Duration DELAYED = Duration.ofMillis(2);
  private static final List<Contender> ALL = List.of(PENSTOCK, PGJDBC, VERTX, R2DBC, PGADBA, LIMIT);

  static final Map<String, List<Case>> BY_NAME =
      Map.of(
          "echo",
          List.of(
              new Case("in-flight-1", inFlight(1, ECHO), DIRECT, ALL),
              new Case("in-flight-16", inFlight(16, ECHO), DIRECT, ALL),
              new Case("in-flight-256", inFlight(256, ECHO), DIRECT, ALL),
              new Case("threads-50", waitingThreads(50, ECHO), DIRECT, ALL),
              new Case("delayed-256", inFlight(256, ECHO), DELAYED, ALL),
              new Case("transaction", inFlight(1, TRANSACTION), DELAYED, ALL),
              new Case("batch", inFlight(1, BATCH), DIRECT, ALL),
              new Case(
                  "timeout-256",
                  inFlight(256, ECHO),
                  DIRECT,
                  List.of(PENSTOCK, PENSTOCK_TIMEOUT))));

  private Suites() {}
}
