package dev.penstock.model;

import static org.assertj.core.api.Assertions.fail;

import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Runs random programs against PostgreSQL and checks each against {@link Model}. {@code
 * -Dmodel.seeds=N} runs N programs, from {@code -Dmodel.firstSeed} on. A seed fixes the program but
 * not its races, so a failure may need several runs to show again.
 */
class ModelTest {
  private static final long FIRST_SEED = Long.getLong("model.firstSeed", 1);
  private static final long SEEDS = Long.getLong("model.seeds", 4_000);
  private static final int PROGRAMS_AT_ONCE = 6;
  private static final int FAILURES_SHOWN = Integer.getInteger("model.shown", 5);

  private final PostgresServer server = PostgresServer.shared();

  @AutoClose("shutdownNow")
  private final ExecutorService workers = Executors.newFixedThreadPool(PROGRAMS_AT_ONCE);

  @Test
  void randomProgramsBehaveAsTheModelPredicts() throws Exception {
    List<String> failures = new ArrayList<>();
    try (var table = new Table(server);
        var relay = Relay.to(server.host(), server.port(), Duration.ofMillis(2));
        var direct = dataSource(server.port());
        var delayed = dataSource(relay.port())) {
      List<Callable<String>> runs =
          LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS)
              .mapToObj(Generator::program)
              .<Callable<String>>map(
                  program ->
                      () ->
                          run(program, program.settings().delayedLink() ? delayed : direct, table))
              .toList();
      for (Future<String> run : workers.invokeAll(runs)) {
        failures.add(run.get());
      }
    }
    failures.removeIf(Objects::isNull);
    if (!failures.isEmpty()) {
      fail(
          "%d of %d programs failed. The shortest, with the order and outcome of each stage:%n%n%s",
          failures.size(),
          SEEDS,
          failures.stream()
              .sorted(Comparator.comparingLong(report -> report.lines().count()))
              .limit(FAILURES_SHOWN)
              .collect(Collectors.joining("\n")));
    }
  }

  /** Returns a report if the program failed, else null. */
  private static String run(Program program, DataSource dataSource, Table table) {
    Map<Integer, Observation> observations = new HashMap<>();
    var runner = new Runner(program, dataSource, observations);
    try {
      runner.run();
      new Model(program, observations).check(table.rows(program.seed()));
      return null;
    } catch (AssertionError | Exception failure) {
      return program.listing(id -> Objects.toString(observations.get(id), ""))
          + failure.toString().replaceAll("\\s+", " ")
          + (failure.getCause() == null ? "" : "\n  caused by " + failure.getCause())
          + "\n";
    } finally {
      runner.abort();
    }
  }

  private DataSource dataSource(int port) {
    return DataSourceFactory.newFactory("dev.penstock.PenstockDataSourceFactory")
        .builder()
        .url("jdbc:postgresql://%s:%d/%s".formatted(server.host(), port, server.database()))
        .username(server.user())
        .password(server.password())
        .build();
  }
}
