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

/** Runs the whole suite at a tiny size. It checks the answers and the files, never the speed. */
class EchoSuiteTest {
  @Test
  @Timeout(180)
  void everyContenderRunsEveryCase(@TempDir Path folder) throws Exception {
    List<Case> cases = Suites.BY_NAME.get("echo");
    var tiny = new Pace(Duration.ofMillis(10), Duration.ofMillis(10), 1);
    var printed = new StringWriter();

    boolean sound = new Benchmark(cases, tiny, List.of()).run(folder, new PrintWriter(printed));

    List<String> results = Files.readAllLines(folder.resolve("results.csv"));
    assertThat(sound).as(printed.toString()).isTrue();
    for (Case row : cases) {
      for (Contender contender : row.contenders()) {
        String key = row.name() + "," + contender;
        String rest = key.equals("batch,pgadba") ? ",+\"wrong result: .*" : ",1,[1-9]\\d*,[\\d.,]+";
        assertThat(results).anyMatch(line -> line.matches(key + rest), key + rest);
      }
    }
    assertThat(results).anyMatch(line -> line.matches("transaction,limit,.*,1\\.00,"));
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
}
