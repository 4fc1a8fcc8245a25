package dev.penstock.loadtest;

import java.time.Duration;
import java.util.List;

/** How long to warm up, and how often and how long to load each route at each thread count. */
record Schedule(Duration warmUp, int runs, List<Integer> threadCounts, Quota quota) {
  private static final List<Integer> STUDY_THREADS = List.of(5, 10, 20, 30, 40, 50);

  /** {@code threads} is empty for the study's counts. */
  static Schedule named(String mode, List<Integer> threads) {
    List<Integer> counts = threads.isEmpty() ? STUDY_THREADS : threads;
    return switch (mode) {
      case "quick" -> new Schedule(Duration.ofSeconds(40), 5, counts, Quota.millis(200));
      case "default" -> new Schedule(Duration.ofSeconds(60), 10, counts, Quota.millis(600));
      case "full" -> new Schedule(Duration.ofSeconds(60), 20, counts, Quota.requests(1000));
      default -> throw new IllegalArgumentException("Unknown mode " + mode);
    };
  }

  /** The share of the measuring that one run of all routes at this thread count takes. */
  double share(int threads) {
    return quota.isTimed()
        ? 1.0 / runs / threadCounts.size()
        : (double) threads / runs / threadCounts.stream().mapToInt(Integer::intValue).sum();
  }

  @Override
  public String toString() {
    return "%s runs of %s, after a warm-up of %s s".formatted(runs, quota, warmUp.toSeconds());
  }
}
