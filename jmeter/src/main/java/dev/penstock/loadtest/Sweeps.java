package dev.penstock.loadtest;

import dev.penstock.sampler.SqlLoad;
import dev.penstock.sampler.Writes;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.jmeter.util.JMeterUtils;

/**
 * The sweeps that {@code jmeter/run} offers. Each checks all that it can before its warm-up. {@code
 * timeToStop} passes between the warning that SQL writes and the first write.
 */
record Sweeps(
    Path module, Options options, PrintStream progress, Duration timeToStop, LoggedErrors errors) {
  private static final Duration TIME_TO_FIND_WRITES = Duration.ofSeconds(10);

  Sweeps(Path module, Options options, PrintStream progress, Duration timeToStop) {
    this(module, options, progress, timeToStop, LoggedErrors.install());
  }

  void ofPlan(Environment environment) throws IOException, InterruptedException {
    options.properties().forEach(JMeterUtils::setProperty);
    Path file = options.path("plan");
    var plan = new SweptPlan(file);
    var series =
        new Sweep.Series(file.getFileName().toString().replaceFirst("\\.jmx$", ""), Map.of());
    var sweep = new Sweep(plan, List.of(series), progress, errors);
    SweepSchedule schedule = SweepSchedule.of(options, plan.groupCount());
    sweep.checkSize(schedule);

    progress.println("Trying the plan once");
    boolean keepsTimers = !options.has("rate");
    Sweep.Trial trial = sweep.trial(series, 1, keepsTimers);
    if (trial.failures() == trial.requests()) {
      throw new LoadTestException(
          "Every request of a trial failed: %s. Check the plan, and that its server runs."
              .formatted(trial.firstFailure()));
    }
    if (trial.failures() > 0) {
      progress.printf(
          "%s of its %s requests failed. The first: %s.%n",
          trial.failures(), trial.requests(), trial.firstFailure());
    }
    if (keepsTimers) {
      // A short trial has mostly timed the loading of classes.
      double pass = trial.seconds() < 5 ? sweep.trial(series, 1, true).seconds() : trial.seconds();
      schedule = schedule.forPassOf(pass, !options.has("seconds"));
    }
    environment.add("plan", file.getFileName());
    if (plan.groupCount() > 1) {
      int most = schedule.loads().get(schedule.loads().size() - 1).threads();
      environment.add("thread groups", most + " threads are divided as " + plan.divide(most));
    }
    run(sweep, schedule, environment);
  }

  void ofSql(Environment environment) throws IOException, InterruptedException {
    var settings =
        new SqlLoad.Settings(
            options.text("database"),
            options.path("sql"),
            options.has("arguments") ? options.path("arguments") : null,
            options.number("connections", 10));
    for (String name : List.of("database", "sql", "arguments")) {
      JMeterUtils.setProperty(name, options.text(name));
    }
    JMeterUtils.setProperty("connections", Integer.toString(settings.connections()));
    List<Sweep.Series> drivers = seriesOf("driver", SqlLoad.DRIVERS);
    var sweep = new Sweep(new SweptPlan(module.resolve("sql.jmx")), drivers, progress, errors);
    SweepSchedule schedule = SweepSchedule.of(options, 1);
    sweep.checkSize(schedule);

    // While it is open here, the samplers of all runs share its warm pools.
    try (SqlLoad load = SqlLoad.open(settings)) {
      Writes writes = load.findWrites(TIME_TO_FIND_WRITES);
      announce(writes, load.database());
      tryEach(sweep, drivers, load.stepCount(), "Check the SQL and the first rows of arguments.");
      environment.addSql(settings, load, writes);
      run(sweep, schedule, environment);
    }
  }

  void ofEcho(String url, Environment environment) throws IOException, InterruptedException {
    JMeterUtils.setProperty("url", url);
    List<Sweep.Series> routes = seriesOf("route", Results.ROUTES);
    var sweep = new Sweep(new SweptPlan(module.resolve("echo.jmx")), routes, progress, errors);
    SweepSchedule schedule = SweepSchedule.of(options, 1);
    sweep.checkSize(schedule);
    tryEach(sweep, routes, 1, "Check that the service and its database run.");
    run(sweep, schedule, environment);
  }

  private void announce(Writes writes, String database) throws InterruptedException {
    if (!writes.steps().isEmpty()) {
      progress.printf(
          "This SQL WRITES to the database \"%s\", in: %s. It will do so many times, and nothing is"
              + " undone. To stop, press Ctrl-C within %s s.%n",
          database, String.join(", ", writes.steps()), timeToStop.toSeconds());
    } else if (writes.isComplete()) {
      progress.println("The SQL only reads: it ran in read-only transactions.");
      return;
    } else {
      progress.printf(
          "The SQL only read with the %s of %s rows of arguments that there was time to try. If it"
              + " calls a function that writes for other rows, press Ctrl-C within %s s.%n",
          writes.rowsTried(), writes.rows(), timeToStop.toSeconds());
    }
    Thread.sleep(timeToStop.toMillis());
  }

  private static void tryEach(Sweep sweep, List<Sweep.Series> allSeries, int loops, String cure)
      throws InterruptedException {
    for (Sweep.Series series : allSeries) {
      Sweep.Trial trial = sweep.trial(series, loops, true);
      if (trial.failures() > 0) {
        throw new LoadTestException(
            "In a trial of %s, %s. %s".formatted(series.name(), trial.firstFailure(), cure));
      }
    }
  }

  private static List<Sweep.Series> seriesOf(String property, List<String> names) {
    return names.stream().map(name -> new Sweep.Series(name, Map.of(property, name))).toList();
  }

  private void run(Sweep sweep, SweepSchedule schedule, Environment environment)
      throws IOException, InterruptedException {
    Path out = Files.createDirectories(options.path("out"));
    progress.printf("Making %s, and saving them in %s%n", schedule, out);
    Sweep.Load first = schedule.loads().get(0);
    if (first.hasRate()) {
      environment.add("load", "fixed rates, sent by " + first.threads() + " threads");
    }
    environment.save(out, schedule);
    sweep.run(schedule, new SampleFile(out));
  }
}
