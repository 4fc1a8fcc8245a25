package dev.penstock.loadtest;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import org.apache.jmeter.engine.StandardJMeterEngine;
import org.apache.jmeter.util.JMeterUtils;

/** Runs a plan at each load, for each series. They take turns, so that drift hits all alike. */
final class Sweep {
  /** Half of what the report reads, which keeps it under a minute. */
  private static final long MOST_SAMPLES = 10_000_000;

  /** A run's samples are held in memory until it ends. */
  private static final long MOST_SAMPLES_A_RUN = 3_000_000;

  private static final int TRIAL_SECONDS = 30;
  private static final int TRIAL_SAMPLES = 10_000;

  /** For the requests that are under way at the end, and for setUp and tearDown groups. */
  private static final int GRACE_SECONDS = 120;

  /** One way to run the plan, chosen by JMeter's properties. */
  record Series(String name, Map<String, String> properties) {}

  /** Threads that send {@code rate} requests a second between them, or at 0 all that they can. */
  record Load(int threads, int rate) {
    boolean hasRate() {
      return rate > 0;
    }

    @Override
    public String toString() {
      return hasRate() ? rate + " a second" : threads + (threads == 1 ? " thread" : " threads");
    }
  }

  /** One pass through the plan. {@code seconds} is 0 if it did not end by itself. */
  record Trial(int requests, int failures, String firstFailure, double seconds) {}

  private final SweptPlan plan;
  private final List<Series> allSeries;
  private final PrintStream progress;
  private final LoggedErrors errors;

  Sweep(SweptPlan plan, List<Series> allSeries, PrintStream progress, LoggedErrors errors) {
    this.errors = errors;
    this.plan = plan;
    this.allSeries = allSeries;
    this.progress = progress;
  }

  /** Refuses rates whose samples the report could not read. */
  void checkSize(SweepSchedule schedule) {
    var rates = schedule.loads().stream().mapToLong(Load::rate).summaryStatistics();
    long samples = rates.getSum() * schedule.seconds() * schedule.runs() * allSeries.size();
    if (samples > MOST_SAMPLES || rates.getMax() * schedule.seconds() > MOST_SAMPLES_A_RUN) {
      throw new LoadTestException(
          String.format(
              Locale.ROOT,
              "These rates make %,d samples. The limit is %,d, and %,d in one run. Give fewer"
                  + " rates, or fewer --seconds.",
              samples,
              MOST_SAMPLES,
              MOST_SAMPLES_A_RUN));
    }
  }

  /** Runs {@code loops} of the plan with a thread in each group. */
  Trial trial(Series series, int loops, boolean keepsTimers) throws InterruptedException {
    var recorder =
        new SampleRecorder(new ClosedLoop(0, SECONDS.toNanos(TRIAL_SECONDS), TRIAL_SAMPLES));
    run(
        series,
        new SweptPlan.Shape(plan.groupCount(), loops, 0, TRIAL_SECONDS, keepsTimers),
        recorder);
    List<Sample> requests = requestsOf(recorder);
    if (recorder.silentThreads() > 0 && errors.first() != null) {
      throw new LoadTestException("A thread group sent no request. JMeter says: " + errors.first());
    }
    int failures = (int) requests.stream().filter(sample -> !sample.isSuccess()).count();
    String firstFailure = String.valueOf(recorder.firstFailure());
    double seconds = requests.stream().mapToLong(Sample::end).max().orElse(0) / 1e9;
    boolean isEndless = recorder.samples().size() >= TRIAL_SAMPLES;
    return new Trial(requests.size(), failures, firstFailure, isEndless ? 0 : seconds);
  }

  void run(SweepSchedule schedule, SampleFile results) throws IOException, InterruptedException {
    Load highest = schedule.loads().get(schedule.loads().size() - 1);
    int warmUp = schedule.warmUpSeconds() / allSeries.size();
    for (Series series : warmUp > 0 ? allSeries : List.<Series>of()) {
      progress.printf("Warming up %s for %s s%n", series.name(), warmUp);
      // All of it is lead-in, so no sample is kept.
      run(series, highest, schedule.rampSeconds(), warmUp, 0, 1);
    }
    var random = new Random(0);
    int turns = schedule.runs() * schedule.loads().size();
    long mostSamples = Math.min(MOST_SAMPLES_A_RUN, MOST_SAMPLES / turns / allSeries.size());
    long start = System.nanoTime();
    int done = 0;
    for (int run = 1; run <= schedule.runs(); run++) {
      for (Load load : Study.shuffled(schedule.loads(), random)) {
        var rates = new StringJoiner(", ");
        for (Series series : Study.shuffled(allSeries, random)) {
          SampleRecorder recorder =
              run(
                  series,
                  load,
                  schedule.rampSeconds(),
                  schedule.leadSeconds(),
                  schedule.seconds(),
                  mostSamples);
          rates.add(series.name() + " " + summary(requestsOf(recorder)));
          results.add(series.name(), run, load, recorder.originMillis(), recorder.samples());
        }
        done++;
        long left = (System.nanoTime() - start) / done * (turns - done);
        progress.printf(
            "Run %s/%s, %s: %s, %s left%n", run, schedule.runs(), load, rates, Study.clock(left));
      }
    }
  }

  private SampleRecorder run(
      Series series, Load load, int ramp, int lead, int seconds, long mostSamples)
      throws InterruptedException {
    Pacing pacing =
        load.hasRate()
            ? new FixedRate(load.rate(), lead, seconds)
            : new ClosedLoop(SECONDS.toNanos(lead), SECONDS.toNanos(lead + seconds), mostSamples);
    // The pacing ends the run. JMeter's own end is for threads that wait in a timer.
    int longest = load.hasRate() ? FixedRate.longestSeconds(lead, seconds) + 1 : lead + seconds;
    var recorder = new SampleRecorder(pacing);
    run(series, new SweptPlan.Shape(load.threads(), -1, ramp, longest, !load.hasRate()), recorder);
    return recorder;
  }

  private void run(Series series, SweptPlan.Shape shape, SampleRecorder recorder)
      throws InterruptedException {
    series.properties().forEach(JMeterUtils::setProperty);
    var engine = new StandardJMeterEngine();
    engine.configure(plan.shaped(shape, recorder));
    var runner = new Thread(engine, "JMeter");
    runner.setUncaughtExceptionHandler((thread, thrown) -> errors.add(thrown));
    runner.start();
    runner.join(SECONDS.toMillis(shape.seconds() + GRACE_SECONDS));
    if (runner.isAlive()) {
      throw new LoadTestException(
          "A run has not ended %s s after its time. Give the plan's requests a timeout."
              .formatted(GRACE_SECONDS));
    }
  }

  private List<Sample> requestsOf(SampleRecorder recorder) {
    List<Sample> requests = recorder.samples().stream().filter(s -> !s.isTransaction()).toList();
    if (requests.isEmpty()) {
      String error = errors.first();
      throw new LoadTestException(
          error == null
              ? "The plan sent no request within a run. Check that it has a sampler and data for"
                  + " it, or give more --seconds."
              : "The plan sent no request. JMeter says: " + error);
    }
    return requests;
  }

  private static String summary(List<Sample> requests) {
    long successes = requests.stream().filter(Sample::isSuccess).count();
    long nanos =
        requests.stream().mapToLong(Sample::end).max().orElseThrow()
            - requests.stream().mapToLong(Sample::start).min().orElseThrow();
    long failures = requests.size() - successes;
    return String.format(Locale.ROOT, "%.1f/s", successes * 1e9 / nanos)
        + (failures == 0 ? "" : " (" + failures + " failed)");
  }
}
