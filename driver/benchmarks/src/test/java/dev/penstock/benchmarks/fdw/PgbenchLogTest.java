package dev.penstock.benchmarks.fdw;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.benchmarks.Figure;
import dev.penstock.benchmarks.Sample;
import java.util.List;
import org.junit.jupiter.api.Test;

class PgbenchLogTest {
  @Test
  void countsOnlyCommitsAndLeavesTheSlowStartOutOfTheRate() {
    Sample sample =
        PgbenchLog.sample(
            List.of(
                "0 1 900000 0 1700000000 999900",
                "0 2 300 0 1700000001 300",
                "1 1 100 0 1700000001 0",
                "1 2 failed 0 1700000001 100"));

    // After the first, two commits took 400 microseconds.
    assertThat(sample)
        .isEqualTo(
            Sample.of(3, 600_000)
                .with(Figure.FAILURES, 1)
                .with(Figure.MEDIAN, 300_000)
                .with(Figure.SLOWEST, 300_000));
  }
}
