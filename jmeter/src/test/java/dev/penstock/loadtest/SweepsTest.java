package dev.penstock.loadtest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.PostgresServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real plans in the real JMeter, with one short run of each load and no warm-up. */
@Timeout(600) // The first report may have to install R.
class SweepsTest {
  private static final Path MODULE = Path.of("").toAbsolutePath();

  private final ByteArrayOutputStream progress = new ByteArrayOutputStream();
  @AutoClose private Shop shop;
  @TempDir private Path folder;

  @BeforeEach
  void start() throws IOException {
    JMeterHome.load(MODULE);
    shop = new Shop();
  }

  @Test
  void aPlanIsSweptWithItsStepsItsDataAndItsFailures() throws Exception {
    sweeps("plan=" + Shop.PLAN, "threads=2,4").ofPlan(new Environment(List.of()));

    List<CSVRecord> rows = Csv.reported(samples());
    assertThat(rows)
        .filteredOn(row -> row.get("threads").equals("4"))
        .extracting(row -> row.get("label"))
        .containsExactlyInAnyOrder("home", "søk, \"all\"", "pay", "buy", "read", "Total");
    assertThat(sum(rows, "samples", "Total"))
        .isEqualTo(Csv.rows(samples()).size() - sum(rows, "samples", "buy"));
    assertThat(sum(rows, "errors", "Total")).isPositive().isEqualTo(sum(rows, "errors", "pay"));
    assertThat(folder.resolve("out/report/fit.csv")).content().contains("shop,2,linear");
    assertThat(shop.requests).contains("/prepare", "/search?q=secret2").doesNotContain("/disabled");
    assertThat(samples()).content().doesNotContain("secret");
    assertThat(folder.resolve("out/environment.txt")).content().contains("divided as [3, 1]");
  }

  @Test
  void aRateSendsEachRequestWhenItIsDue() throws Exception {
    sweeps("plan=" + Shop.PLAN, "rate=50", "threads=8").ofPlan(new Environment(List.of()));

    List<Long> starts =
        Csv.rows(samples()).stream()
            .map(row -> Long.valueOf(row.get("timeStamp")))
            .sorted()
            .toList();
    assertThat(starts).hasSize(50);
    for (int i = 0; i < starts.size(); i++) {
      assertThat(starts.get(i) - starts.get(0)).isEqualTo(20L * i);
    }
    Csv.reported(samples());
    assertThat(folder.resolve("out/report/rate.png")).exists();
  }

  @Test
  void sqlRunsThroughBothDriversAfterAWarningThatItWrites() throws Exception {
    PostgresServer server = PostgresServer.shared();
    Path sql =
        Files.writeString(
            folder.resolve("q.sql"),
            "-- name: add\ninsert into seen values (:word, current_setting('application_name'))");
    Path csv = Files.writeString(folder.resolve("a.csv"), "word\nsecret\n");
    try (Database db = Penstock.connect(server.url())) {
      db.script("create table seen (word text, client text)").join();

      sweeps("sql=" + sql, "arguments=" + csv, "database=" + server.url(), "rate=20", "threads=2")
          .ofSql(new Environment(List.of()));

      assertThat(
              db.sql("select distinct word || (client like '%JDBC%') from seen")
                  .list(String.class)
                  .join())
          .containsExactlyInAnyOrder("secrettrue", "secretfalse");
    }
    assertThat(progress.toString(UTF_8)).startsWith("This SQL WRITES").contains("in: add.");
    assertThat(Csv.rows(samples()))
        .extracting(row -> row.get("sweepSeries") + " " + row.get("label"))
        .containsOnly("penstock add", "pgjdbc add");
    for (Path file : List.of(samples(), folder.resolve("out/environment.txt"))) {
      assertThat(file).content().doesNotContain("secret", server.password());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          <jmeterTestPlan        | <html                   | threads=2    | is no plan that JMeter can read
          UniformRandomTimer     | kg.apc.Timer            | threads=2    | uses kg.apc.Timer, which jmeter/run does not have
          <ThreadGroup           | <ThreadGroup enabled='false' | threads=2 | has no enabled Thread Group
          words.csv              | absent.csv              | threads=2    | absent.csv
          Shop                   | Shop                    | threads=1,2  | start --threads at 2
          Shop                   | Shop                    | rate=9000000 | The limit is
          """)
  void aBadPlanGetsOneLineAndLeavesNoResults(
      String text, String change, String option, String reason) throws IOException {
    Path plan =
        Files.writeString(
            folder.resolve("bad.jmx"), Files.readString(Shop.PLAN).replace(text, change));
    assertRefused(reason, "plan=" + plan, option);
  }

  @Test
  void aServerThatIsDownGetsOneLine() {
    shop.close();
    assertRefused("Connection refused", "plan=" + Shop.PLAN, "threads=2");
  }

  @Test
  void aPlanThatPausesGetsLongerRunsAndStaggeredThreads() {
    var schedule = SweepSchedule.of(Options.parse("mode=default"), 1);
    assertThat(schedule.forPassOf(0.01, true)).isEqualTo(schedule);
    assertThat(schedule.forPassOf(2.5, true))
        .extracting("seconds", "rampSeconds")
        .containsExactly(25, 3);
    assertThat(schedule.forPassOf(2.5, false).seconds()).isEqualTo(schedule.seconds());
  }

  private void assertRefused(String reason, String... arguments) {
    assertThatThrownBy(() -> sweeps(arguments).ofPlan(new Environment(List.of())))
        .isInstanceOf(LoadTestException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("\n");
    assertThat(folder.resolve("out")).doesNotExist();
  }

  private Sweeps sweeps(String... arguments) {
    var all =
        new ArrayList<>(
            List.of(
                "seconds=1",
                "runs=1",
                "warmup=0",
                "-Jport=" + shop.port(),
                "out=" + folder.resolve("out")));
    all.addAll(List.of(arguments));
    Options options = Options.parse(all.toArray(String[]::new));
    return new Sweeps(MODULE, options, new PrintStream(progress, true, UTF_8), Duration.ZERO);
  }

  private Path samples() {
    return folder.resolve("out/samples.csv");
  }

  private static int sum(List<CSVRecord> rows, String column, String label) {
    return rows.stream()
        .filter(row -> row.get("label").equals(label))
        .mapToInt(row -> Integer.parseInt(row.get(column)))
        .sum();
  }
}
