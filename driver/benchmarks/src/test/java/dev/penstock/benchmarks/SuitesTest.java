package dev.penstock.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each suite at a tiny size. It checks the answers and the files, never the speed. */
@Timeout(400)
class SuitesTest {
  /** Figures that no machine changes: suite, case, contender, column and a pattern. */
  private static final List<List<String>> FACTS =
      List.of(
          List.of("echo", "transaction", "limit", "round_trips_each", "1"),
          List.of("echo", "in-flight-1", "pgadba", "version", "0\\.1.*"),
          // The value's 293 or 820 bytes, 11 for its row, and a share of the other messages.
          List.of(
              "arrays", "int4-100-low-loopback", "penstock-text", "wire_bytes_each", "304\\..*"),
          List.of("arrays", "int4-100-low-loopback", "pgjdbc-text", "wire_bytes_each", "304\\..*"),
          List.of(
              "arrays", "int4-100-low-loopback", "penstock-binary", "wire_bytes_each", "831\\..*"),
          List.of(
              "arrays", "int4-100-low-loopback", "pgjdbc-binary", "wire_bytes_each", "831\\..*"),
          List.of("arrays", "text-2-loopback", "penstock-binary", "wire_bytes_each", "47\\..*"),
          List.of("arrays", "text-2-loopback", "pgjdbc-binary", "wire_bytes_each", "47\\..*"),
          List.of("fdw", "read-write-1-fdw_external", "penstock", "failures", "0"),
          List.of("fdw", "read-write-1-fdw_external", "pgbench", "failures", "0"),
          // No latency of a 200 ms statement has fewer digits.
          List.of("pool", "burst-slow-10", "penstock", "p99_us", "\\d{6,}(\\.\\d+)?"),
          List.of("data", "slow-query-16", "penstock-pool-slow", "median_us", "[\\d.]+"));

  static Set<String> suites() {
    return Main.suites().keySet();
  }

  @ParameterizedTest
  @MethodSource("suites")
  void everyEntryAnswersRightly(String name, @TempDir Path folder) throws Exception {
    Suite suite = Main.suites().get(name);

    TinyRun run = TinyRun.of(suite, folder);

    assertThat(run.sound()).as(run.printed()).isTrue();
    for (Case row : suite.cases(Size.TINY)) {
      row.entries.forEach(entry -> assertMeasured(run, row.name(), entry.name()));
    }
    for (List<String> fact : FACTS) {
      if (fact.get(0).equals(name)) {
        assertThat(run.column(fact.get(1), fact.get(2), fact.get(3)))
            .as("%s", fact)
            .isNotEmpty()
            .allMatch(cell -> cell.matches(fact.get(4)));
      }
    }
    assertThat(folder.resolve("environment.txt")).content().containsPattern("PostgreSQL \\d+");
  }

  @ParameterizedTest
  @MethodSource("suites")
  void namesAreUniqueAtEverySize(String name) {
    for (Size size : Size.values()) {
      List<Case> cases = Main.suites().get(name).cases(size);

      assertThat(cases).extracting(Case::name).doesNotHaveDuplicates();
      cases.forEach(row -> assertThat(row.entries).extracting(Entry::name).doesNotHaveDuplicates());
    }
  }

  private static void assertMeasured(TinyRun run, String row, String contender) {
    String entry = contender + " in " + row;
    List<String> problems = run.column(row, contender, "problem");
    assertThat(problems).as(entry).isNotEmpty();
    if (entry.equals("pgadba in batch")) {
      assertThat(problems.get(0)).startsWith("wrong result");
    } else if (!problems.get(0).startsWith("not available: it has no COPY")) {
      assertThat(problems).as(entry).containsOnly("");
      assertThat(run.column(row, contender, "per_second"))
          .as(entry)
          .allMatch(rate -> Double.parseDouble(rate) > 0);
    }
  }
}
