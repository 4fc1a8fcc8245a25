package dev.penstock.benchmarks;

import static dev.penstock.benchmarks.Contender.LIMIT;
import static dev.penstock.benchmarks.Contender.PENSTOCK;
import static dev.penstock.benchmarks.Contender.PENSTOCK_COPY;
import static dev.penstock.benchmarks.Contender.PENSTOCK_DATABASE;
import static dev.penstock.benchmarks.Contender.PENSTOCK_POOL;
import static dev.penstock.benchmarks.Contender.PENSTOCK_POOL_SLOW;
import static dev.penstock.benchmarks.Contender.PENSTOCK_RECORDS;
import static dev.penstock.benchmarks.Contender.PENSTOCK_TIMEOUT;
import static dev.penstock.benchmarks.Contender.PENSTOCK_TLS;
import static dev.penstock.benchmarks.Contender.PGADBA;
import static dev.penstock.benchmarks.Contender.PGJDBC;
import static dev.penstock.benchmarks.Contender.PGJDBC_COPY;
import static dev.penstock.benchmarks.Contender.PGJDBC_REWRITE;
import static dev.penstock.benchmarks.Contender.R2DBC;
import static dev.penstock.benchmarks.Contender.VERTX;
import static dev.penstock.benchmarks.Contender.VERTX_TLS;
import static dev.penstock.benchmarks.Load.inFlight;
import static dev.penstock.benchmarks.Load.waitingThreads;
import static dev.penstock.benchmarks.Workload.BATCH;
import static dev.penstock.benchmarks.Workload.ECHO;
import static dev.penstock.benchmarks.Workload.READ_ARRAYS;
import static dev.penstock.benchmarks.Workload.READ_MIXED;
import static dev.penstock.benchmarks.Workload.READ_TEXTS;
import static dev.penstock.benchmarks.Workload.STORE;
import static dev.penstock.benchmarks.Workload.TIMED_ECHO;
import static dev.penstock.benchmarks.Workload.TRANSACTION;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Every suite, as a table of cases. */
final class Suites {
  private static final Duration DIRECT = Duration.ZERO;
  private static final Duration DELAYED = Duration.ofMillis(2);
  private static final List<Contender> ALL =
      List.of(PENSTOCK, PENSTOCK_DATABASE, PGJDBC, VERTX, R2DBC, PGADBA, LIMIT);
  private static final List<Contender> READERS =
      List.of(PENSTOCK, PENSTOCK_DATABASE, PENSTOCK_RECORDS, PGJDBC, VERTX, R2DBC, LIMIT);
  private static final List<Contender> STORERS =
      List.of(PENSTOCK_COPY, PENSTOCK_DATABASE, PGJDBC_REWRITE, PGJDBC_COPY, VERTX);
  private static final List<Contender> POOLS = List.of(PENSTOCK_POOL, PENSTOCK_POOL_SLOW);
  private static final List<Contender> TLS_PAIRS =
      List.of(PENSTOCK, PENSTOCK_TLS, VERTX, VERTX_TLS);

  private static final List<Case> ECHO_CASES =
      List.of(
          new Case("in-flight-1", inFlight(1, ECHO), DIRECT, ALL),
          new Case("in-flight-16", inFlight(16, ECHO), DIRECT, ALL),
          new Case("in-flight-256", inFlight(256, ECHO), DIRECT, ALL),
          new Case("threads-50", waitingThreads(50, ECHO), DIRECT, ALL),
          new Case("delayed-256", inFlight(256, ECHO), DELAYED, ALL),
          new Case("transaction", inFlight(1, TRANSACTION), DELAYED, ALL),
          new Case("batch", inFlight(1, BATCH), DIRECT, ALL),
          new Case(
              "timeout-256", inFlight(256, ECHO), DIRECT, List.of(PENSTOCK, PENSTOCK_TIMEOUT)));

  private static final List<Case> DATA_CASES =
      List.of(
          new Case("read-texts", inFlight(1, READ_TEXTS), DIRECT, READERS),
          new Case("read-mixed", inFlight(1, READ_MIXED), DIRECT, READERS),
          new Case("read-arrays", inFlight(1, READ_ARRAYS), DIRECT, READERS),
          new Case("store", inFlight(1, STORE), DIRECT, STORERS),
          new Case("slow-query-1", inFlight(1, TIMED_ECHO), DIRECT, POOLS),
          new Case("slow-query-16", waitingThreads(16, TIMED_ECHO), DIRECT, POOLS));

  private static final List<Case> TLS_CASES =
      List.of(
          new Case("tls-1", inFlight(1, ECHO), DIRECT, TLS_PAIRS),
          new Case("tls-16", inFlight(16, ECHO), DIRECT, TLS_PAIRS),
          new Case("tls-256", inFlight(256, ECHO), DIRECT, TLS_PAIRS));

  static final Map<String, List<Case>> BY_NAME =
      new TreeMap<>(Map.of("echo", ECHO_CASES, "data", DATA_CASES, "tls", TLS_CASES));

  private Suites() {}
}
