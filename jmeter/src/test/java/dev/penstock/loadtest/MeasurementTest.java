package dev.penstock.loadtest;

import static org.assertj.core.api.Assertions.assertThat;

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
}
