package dev.penstock.loadtest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.penstock.testkit.PostgresServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The report and the sampler beside a JMeter that knows nothing of this project. */
@Timeout(600) // The first report may have to install R.
class InstalledJMeterIT {
  private static final Map<String, String> DASHBOARD_NAMES =
      Map.of(
          "samples", "sampleCount",
          "errors", "errorCount",
          "mean_ms", "meanResTime",
          "min_ms", "minResTime",
          "max_ms", "maxResTime",
          "p50_ms", "medianResTime",
          "p90_ms", "pct1ResTime",
          "p95_ms", "pct2ResTime",
          "p99_ms", "pct3ResTime",
          "throughput", "throughput");

  @TempDir private Path home;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theReportHasTheFiguresOfTheDashboard(boolean hasParentSamples) throws Exception {
    var jmeter = InstalledJMeter.in(home);
    Files.writeString(
        home.resolve("shop.jmx"),
        Files.readString(Shop.PLAN).replace("parent\">false", "parent\">" + hasParentSamples));
    Files.copy(Shop.PLAN.resolveSibling("words.csv"), home.resolve("words.csv"));
    try (var shop = new Shop()) {
      jmeter.run(
          "-n",
          "-t",
          "shop.jmx",
          "-Jport=" + shop.port(),
          "-l",
          "shop.jtl",
          "-e",
          "-o",
          "dashboard");
    }

    JsonNode dashboard =
        new ObjectMapper().readTree(home.resolve("dashboard/statistics.json").toFile());
    List<CSVRecord> rows = Csv.reported(home.resolve("shop.jtl"));

    assertThat(rows)
        .extracting(row -> row.get("label"))
        .containsExactlyInAnyOrderElementsOf(dashboard::fieldNames)
        .contains("buy", "home-1", "Total");
    assertThat(dashboard.at("/buy/errorCount").asInt()).isEqualTo(24);
    for (CSVRecord row : rows) {
      DASHBOARD_NAMES.forEach(
          (ours, theirs) -> {
            // The dashboard's rate is infinite where no time passed, and the report's is empty.
            double figure =
                row.get(ours).isEmpty()
                    ? Double.POSITIVE_INFINITY
                    : Double.parseDouble(row.get(ours));
            assertThat(figure)
                .as("%s of %s", ours, row.get("label"))
                .isCloseTo(
                    dashboard.get(row.get("label")).get(theirs).asDouble(), withinPercentage(1e-6));
          });
    }
  }

  @Test
  void theSamplersJarIsAllThatAJMeterNeeds() throws Exception {
    var jmeter = InstalledJMeter.in(home);
    Files.copy(Path.of("sampler/target/penstock-sampler.jar"), home.resolve("lib/ext/sampler.jar"));
    Files.copy(Path.of("sql.jmx"), home.resolve("sql.jmx"));
    Files.writeString(home.resolve("queries.sql"), "-- name: divide\nselect 6 / :n;");
    Files.writeString(home.resolve("n.csv"), "n\n1\n0\n");
    Files.writeString(home.resolve("db.properties"), "database=" + PostgresServer.shared().url());

    for (String driver : List.of("penstock", "pgjdbc")) {
      jmeter.run(
          "-n",
          "-t",
          "sql.jmx",
          "-q",
          "db.properties",
          "-Jarguments=n.csv",
          "-Jdriver=" + driver,
          "-Jthreads=1",
          "-Jrequests=3",
          "-l",
          driver + ".jtl");
      assertThat(Csv.rows(home.resolve(driver + ".jtl")))
          .extracting(row -> row.get("label") + " " + row.get("responseCode"))
          .containsExactly("divide 00000", "divide 22012", "divide 00000");
      assertThat(home.resolve("jmeter.log"))
          .content()
          .doesNotContain(PostgresServer.shared().password());
    }
  }
}
