package dev.penstock.benchmarks;

/** What one turn did and cost. CPU time and allocation are those of the contender's whole JVM. */
record Sample(long units, long nanos, long cpuNanos, long allocatedBytes, long roundTrips) {
  double perSecond() {
    return units * 1e9 / nanos;
  }

  Sample withRoundTrips(long count) {
    return new Sample(units, nanos, cpuNanos, allocatedBytes, count);
  }
}
