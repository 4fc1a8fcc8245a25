package dev.penstock.loadtest;

import java.io.Serializable;
import java.util.List;
import java.util.stream.LongStream;

/** One run of one route at one thread count. */
final class Measurement implements Serializable {
  private final long[] sortedLatencyNanos;
  private final long elapsedNanos;

  Measurement(LongStream latencyNanos, long elapsedNanos) {
    this.sortedLatencyNanos = latencyNanos.sorted().toArray();
    this.elapsedNanos = elapsedNanos;
  }

  /** Joins the shares of engines that started together. The run lasted until the last answer. */
  static Measurement together(List<Measurement> shares) {
    return new Measurement(
        shares.stream().flatMapToLong(share -> LongStream.of(share.sortedLatencyNanos)),
        shares.stream().mapToLong(share -> share.elapsedNanos).max().orElseThrow());
  }

  int requests() {
    return sortedLatencyNanos.length;
  }

  double requestsPerSecond() {
    return requests() * 1e9 / elapsedNanos;
  }

  /** The least latency that this percentage of the requests did not exceed. */
  double percentileMillis(int percent) {
    int rank = (int) ((requests() * (long) percent + 99) / 100);
    return sortedLatencyNanos[rank - 1] / 1e6;
  }
}
