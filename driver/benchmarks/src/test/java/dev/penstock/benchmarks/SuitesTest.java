package dev.penstock.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs each suite at a tiny size. It checks the answers and the files, never the speed. */
@Timeout(180)
class SuitesTest {
  private static final Pace TINY = new Pace(Duration.ofMillis(10), Duration.ofMillis(10), 1);
  private static final int MOST_ROWS = 1000;
  private static final List<String> QUICK_START =
      List.of("-Xms32m", "-XX:-AlwaysPreTouch", "-XX:TieredStopAtLevel=1");

  @Test
  void echo(@TempDir Path folder) throws Exception {
    List<String> results = run("echo", folder);

    assertThat(results).anyMatch(line -> line.matches("transaction,limit,.*,1\\.00,,,"));
    assertThat(folder.resolve("summary.md"))
        .content()
        .contains("Penstock / best peer", "Penstock / limit", "With timeouts / without");
    assertThat(folder.resolve("environment.txt"))
        .content()
        .contains(
            "server: PostgreSQL",
            "pgjdbc: ",
            "vertx-pg-client: ",
            "r2dbc-postgresql: ",
            "pgadba: ");
  }

  @Test
  void data(@TempDir Path folder) throws Exception {
    List<String> results = run("data", folder);

    assertThat(results)
        .filteredOn(line -> line.startsWith("slow-query"))
        .allMatch(line -> line.matches(".*,,,[1-9][\\d.]+,[1-9][\\d.]+"));
    assertThat(folder.resolve("summary.md"))
        .content()
        .contains(
            "penstock-database / limit",
            "penstock-database / leanest peer",
            "Mapped / by hand",
            "Binary COPY / rewritten batch",
            "Beside a slow query / usual");
  }

  @Test
  void tls(@TempDir Path folder) throws Exception {
    run("tls", folder);

    assertThat(folder.resolve("summary.md"))
        .content()
        .contains("Penstock with TLS / without", "Vert.x with TLS / without");
  }

  private static List<String> run(String suite, Path folder) throws Exception {
    // Each turn beside the slow query takes a second, so one such case is enough.
    List<Case> cases =
        Suites.BY_NAME.get(suite).stream()
            .filter(row -> !row.name().equals("slow-query-1"))
            .map(SuitesTest::shrunk)
            .toList();
    var printed = new StringWriter();

    boolean sound = new Benchmark(cases, TINY, QUICK_START).run(folder, new PrintWriter(printed));

    List<String> results = Files.readAllLines(folder.resolve("results.csv"));
    assertThat(sound).as(printed.toString()).isTrue();
    for (Case row : cases) {
      for (Contender contender : row.contenders()) {
        String key = row.name() + "," + contender;
        String rest = key.equals("batch,pgadba") ? ",+\"wrong result: .*" : ",1,[1-9]\\d*,[\\d.,]+";
        assertThat(results).anyMatch(line -> line.matches(key + rest), key + rest);
      }
    }
    return results;
  }

  private static Case shrunk(Case row) {
    Load load = row.load();
    var small =
        new Load(load.workload(), load.lanes(), load.threads(), Math.min(load.size(), MOST_ROWS));
    return new Case(row.name(), small, row.delay(), row.contenders());
  }
}
