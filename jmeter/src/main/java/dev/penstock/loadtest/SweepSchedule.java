package dev.penstock.loadtest;

import java.util.List;

/** The loads of a sweep, and how often and how long each is run. */
record SweepSchedule(
    List<Sweep.Load> loads, int warmUpSeconds, int runs, int rampSeconds, int seconds) {
  private static final List<Integer> THREADS = List.of(1, 2, 4, 8, 16, 32);
  private static final int THREADS_AT_A_RATE = 100;

  /** A run holds this many passes through a slow plan, so that its ends hardly matter. */
  private static final int PASSES = 10;

  /** {@code groups} is the number of the plan's thread groups, of which each needs a thread. */
  static SweepSchedule of(Options options, int groups) {
    List<Integer> threads = options.numbers("threads");
    if (!threads.isEmpty() && threads.get(0) < groups) {
      throw new LoadTestException(
          "The plan has %s thread groups, so start --threads at %<s or more.".formatted(groups));
    }
    List<Sweep.Load> loads;
    if (options.has("rate")) {
      int senders = options.number("threads", Math.max(THREADS_AT_A_RATE, groups));
      loads = options.numbers("rate").stream().map(rate -> new Sweep.Load(senders, rate)).toList();
    } else {
      List<Integer> counts =
          threads.isEmpty() ? THREADS.stream().map(count -> count * groups).toList() : threads;
      loads = counts.stream().map(count -> new Sweep.Load(count, 0)).toList();
    }
    SweepSchedule usual =
        switch (options.text("mode")) {
          case "quick" -> new SweepSchedule(loads, 10, 3, 0, 1);
          case "full" -> new SweepSchedule(loads, 60, 10, 0, 10);
          default -> new SweepSchedule(loads, 30, 5, 0, 3);
        };
    return new SweepSchedule(
        loads,
        options.number("warmup", usual.warmUpSeconds),
        options.number("runs", usual.runs),
        0,
        options.number("seconds", usual.seconds));
  }

  /** Threads that pause start one pass apart, or they would all send at the same moments. */
  SweepSchedule forPassOf(double passSeconds, boolean mayLengthen) {
    int ramp = passSeconds < 0.1 ? 0 : (int) Math.ceil(passSeconds);
    int length = mayLengthen ? Math.max(seconds, (int) (PASSES * passSeconds)) : seconds;
    return new SweepSchedule(loads, warmUpSeconds, runs, ramp, length);
  }

  /** The start of each run, in which threads open their connections, is not counted. */
  int leadSeconds() {
    return rampSeconds + 1;
  }

  @Override
  public String toString() {
    return "%s of %s s, each after an uncounted %s s, and a warm-up of %s s"
        .formatted(runs == 1 ? "1 run" : runs + " runs", seconds, leadSeconds(), warmUpSeconds);
  }
}
