package dev.penstock.benchmarks;

import java.util.stream.Stream;

/**
 * What one turn did and cost. CPU time and allocation are those of the contender's whole JVM.
 *
 * @param medianNanos the median latency of its requests, or zero where it is not recorded
 * @param slowestNanos likewise, the highest
 */
record Sample(
    long units,
    long nanos,
    long cpuNanos,
    long allocatedBytes,
    long roundTrips,
    long medianNanos,
    long slowestNanos) {
  /** Reads what {@link #toLine} wrote. */
  static Sample ofLine(String line) {
    long[] figures = Stream.of(line.split(" ", -1)).mapToLong(Long::parseLong).toArray();
    return new Sample(figures[0], figures[1], figures[2], figures[3], 0, figures[4], figures[5]);
  }

  /** All that a contender's JVM knows, which is not the round trips. */
  String toLine() {
    return units
        + " "
        + nanos
        + " "
        + cpuNanos
        + " "
        + allocatedBytes
        + " "
        + medianNanos
        + " "
        + slowestNanos;
  }

  double perSecond() {
    return units * 1e9 / nanos;
  }

  Sample withRoundTrips(long count) {
    return new Sample(units, nanos, cpuNanos, allocatedBytes, count, medianNanos, slowestNanos);
  }

  /** Adds work and costs. Latencies do not add up, so they are dropped. */
  Sample plus(Sample more) {
    return new Sample(
        units + more.units,
        nanos + more.nanos,
        cpuNanos + more.cpuNanos,
        allocatedBytes + more.allocatedBytes,
        roundTrips + more.roundTrips,
        0,
        0);
  }
}
