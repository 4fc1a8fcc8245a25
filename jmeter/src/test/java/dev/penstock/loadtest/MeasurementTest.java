package dev.penstock.loadtest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class MeasurementTest {
  @Test
  void percentilesAreByNearestRank() {
    var tenToOneMillis = LongStream.range(0, 10).map(i -> (10 - i) * 1_000_000);
    var measured = new Measurement(tenToOneMillis, 2_000_000_000);
    assertThat(measured.requestsPerSecond()).isEqualTo(5);
    assertThat(IntStream.of(50, 90, 99, 100).mapToDouble(measured::percentileMillis))
        .containsExactly(5.0, 9.0, 10.0, 10.0);
  }

  @Test
  void sharesPoolTheirRequestsOverTheLongestTime() {
    var quick = new Measurement(LongStream.of(1_000_000, 1_000_000, 1_000_000), 1_000_000_000);
    var slow = new Measurement(LongStream.of(9_000_000), 2_000_000_000);
    Measurement both = Measurement.together(List.of(slow, quick));
    assertThat(both.requestsPerSecond()).isEqualTo(2);
    assertThat(IntStream.of(50, 100).mapToDouble(both::percentileMillis)).containsExactly(1.0, 9.0);
  }
}
