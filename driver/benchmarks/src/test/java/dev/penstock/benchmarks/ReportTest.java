package dev.penstock.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  @Test
  void ranksByTheMedianAndLeavesOutAWrongPeer(@TempDir Path folder) throws IOException {
    Score wrong = score(Contender.PGADBA, 900);
    wrong.problem = "wrong result: \"1\", not 2";
    List<Score> scores =
        List.of(
            score(Contender.PENSTOCK, 100, 300, 200, 9000, 400),
            score(Contender.PGJDBC, 50),
            score(Contender.VERTX, 150),
            wrong,
            score(Contender.LIMIT, 400));

    String summary = new Report(folder).add(Suites.BY_NAME.get("echo").get(0), scores);

    assertThat(summary.replaceAll(" +", " "))
        .contains(
            "| penstock | 300 | 200 to 400 | 2.00 | 64 |",
            "Penstock / best peer (vertx): 2.00\n",
            "Penstock / limit: 0.75 (their spreads overlap)",
            "pgadba is not ranked: wrong result")
        .doesNotContain("| pgadba");
    assertThat(Files.readAllLines(folder.resolve("results.csv")))
        .contains(
            "in-flight-1,penstock,2,300,300.0,2.000,64.0,,,,",
            "in-flight-1,pgadba,,,,,,,\"wrong result: \"\"1\"\", not 2\",,");
  }

  @Test
  void comparesLatenciesByTheMedianTurn(@TempDir Path folder) throws IOException {
    var row = new Case("slow", Load.inFlight(1, Workload.TIMED_ECHO), Duration.ZERO, List.of());
    List<Score> scores =
        List.of(
            timed(Contender.PENSTOCK_POOL, 40), timed(Contender.PENSTOCK_POOL_SLOW, 900, 50, 60));

    String summary = new Report(folder).add(row, scores);

    assertThat(summary.replaceAll(" +", " "))
        .contains("| 60.0 | 1,800 |\n", "Beside a slow query / usual, median latency: 1.50\n");
    assertThat(Files.readAllLines(folder.resolve("results.csv")))
        .contains(
            "case,contender,turn,count,per_second,cpu_us_each,bytes_each,round_trips_each,problem,median_us,slowest_us",
            "slow,penstock-pool,1,1,1.0,0.000,0.0,,,40.0,80.0");
  }

  private static Score timed(Contender contender, long... medianMicros) {
    var score = new Score(contender, "");
    for (long median : medianMicros) {
      score.samples.add(new Sample(1, 1_000_000_000, 0, 0, 0, median * 1000, median * 2000));
    }
    return score;
  }

  private static Score score(Contender contender, long... rates) {
    var score = new Score(contender, "");
    for (long rate : rates) {
      score.samples.add(new Sample(rate, 1_000_000_000, rate * 2000, rate * 64, 0, 0, 0));
    }
    return score;
  }
}
