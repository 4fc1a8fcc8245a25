package dev.penstock.loadtest;

import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/** Works through a schedule. Routes and thread counts take turns, so that drift hits all alike. */
record Study(Plan plan, Schedule schedule, Results results, PrintStream progress) {
  private static final Quota WARM_UP_TURN = Quota.millis(500);
  private static final int WARM_UP_THREADS = 10;

  void run() throws IOException, InterruptedException {
    warmUp();
    var random = new Random(0);
    long start = System.nanoTime();
    double done = 0;
    for (int run = 1; run <= schedule.runs(); run++) {
      for (int threads : shuffled(schedule.threadCounts(), random)) {
        Map<String, Measurement> byRoute = new HashMap<>();
        for (String route : shuffled(Results.ROUTES, random)) {
          byRoute.put(route, plan.run(route, threads, schedule.quota()));
        }
        results.add(threads, run, byRoute);
        done += schedule.share(threads);
        long left = (long) ((System.nanoTime() - start) * (1 - done) / done);
        progress.printf(
            "Run %s/%s, %2s threads: %s requests/s, %s left%n",
            run, schedule.runs(), threads, rates(byRoute), clock(left));
      }
    }
  }

  private void warmUp() throws IOException, InterruptedException {
    long end = System.nanoTime() + schedule.warmUp().toNanos();
    for (long left; (left = end - System.nanoTime()) > 0; ) {
      progress.printf("Warming up, %s to go%n", clock(left));
      for (String route : Results.ROUTES) {
        plan.run(route, Math.max(WARM_UP_THREADS, plan.engineCount()), WARM_UP_TURN);
      }
    }
  }

  static <T> List<T> shuffled(List<T> items, Random random) {
    var copy = new ArrayList<>(items);
    Collections.shuffle(copy, random);
    return copy;
  }

  private static String rates(Map<String, Measurement> byRoute) {
    return byRoute.entrySet().stream()
        .sorted(Map.Entry.comparingByKey(Comparator.comparing(Results.ROUTES::indexOf)))
        .map(
            e ->
                String.format(
                    Locale.ROOT, "%s %6.0f", e.getKey(), e.getValue().requestsPerSecond()))
        .collect(Collectors.joining(", "));
  }

  static String clock(long nanos) {
    Duration time = Duration.ofNanos(Math.max(nanos, 0));
    return String.format(Locale.ROOT, "%d:%02d", time.toMinutes(), time.toSecondsPart());
  }
}
