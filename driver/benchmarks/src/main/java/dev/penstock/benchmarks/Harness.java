package dev.penstock.benchmarks;

import dev.penstock.benchmarks.client.Address;
import dev.penstock.testkit.Relay;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Runs cases. Contenders take short turns, one at a time, so that drift hits them all alike. */
final class Harness implements AutoCloseable {
  private final Database database;
  private final Pace pace;
  private final List<String> jvmOptions;
  private final Map<Contender, ContenderProcess> processes = new EnumMap<>(Contender.class);

  Harness(Database database, Pace pace, List<String> jvmOptions) {
    this.database = database;
    this.pace = pace;
    this.jvmOptions = jvmOptions;
  }

  /**
   * Runs every case unmeasured, so that the JIT has seen all paths before any is timed. There is no
   * delay here, since a slow link would make too few calls to get them compiled.
   */
  void warmUp(List<Case> cases, Progress progress) throws IOException, SQLException {
    for (Case row : cases) {
      for (Contender contender : row.contenders()) {
        progress.step("warming up " + contender + " on " + row.name());
        long share = cases.stream().filter(other -> other.contenders().contains(contender)).count();
        attempt(
            new Score(contender),
            process -> {
              for (String setting : contender.settings()) {
                process.connect(database.address(), setting);
                checkedTurn(
                    process,
                    row.load(),
                    pace.warmUp().dividedBy(share * contender.settings().size()));
              }
              process.disconnect();
            });
      }
    }
  }

  List<Score> measure(Case row, Progress progress) throws IOException, SQLException {
    List<Score> scores = row.contenders().stream().map(Score::new).toList();
    Address server = database.address();
    try (Relay relay = Relay.to(server.host(), server.port(), row.delay())) {
      Address address = row.delay().isZero() ? server : server.withPort(relay.port());
      for (Score score : scores) {
        attempt(
            score,
            process -> {
              score.setting = fastestSetting(score.contender, process, address, row.load());
              process.connect(address, score.setting);
              settle(process, row.load());
            });
      }
      var order = new ArrayList<>(scores);
      for (int turn = 1; turn <= pace.turns(); turn++) {
        progress.step(row.name() + ", turn " + turn + " of " + pace.turns());
        for (Score score : order) {
          attempt(
              score,
              process -> {
                long before = relay.roundTrips();
                Sample sample = checkedTurn(process, row.load(), pace.turn());
                score.samples.add(sample.withRoundTrips(relay.roundTrips() - before));
              });
        }
        // Nobody always follows the same neighbour, or inherits its leftovers.
        Collections.shuffle(order);
      }
      for (Score score : scores) {
        attempt(score, ContenderProcess::disconnect);
      }
    }
    return scores;
  }

  @Override
  public void close() {
    processes.values().forEach(ContenderProcess::close);
  }

  private String fastestSetting(
      Contender contender, ContenderProcess process, Address address, Load load)
      throws IOException, SQLException, Problem {
    List<String> settings = contender.settings();
    if (settings.size() == 1) {
      return settings.get(0);
    }
    List<Score> trials = settings.stream().map(setting -> new Score(contender, setting)).toList();
    for (int round = 0; round <= pace.turns() / 2; round++) {
      for (Score trial : trials) {
        process.connect(address, trial.setting);
        trial.samples.add(checkedTurn(process, load, pace.turn().dividedBy(3)));
      }
    }
    return Collections.max(trials, Comparator.comparingDouble(Score::medianRate)).setting;
  }

  /** Runs unmeasured turns: one to log in and prepare, and more while the JIT is still busy. */
  private void settle(ContenderProcess process, Load load)
      throws IOException, SQLException, Problem {
    for (int turn = 0; turn < 2 * pace.turns(); turn++) {
      Duration before = process.timeCompiling();
      checkedTurn(process, load, pace.turn());
      if (process.timeCompiling().minus(before).compareTo(pace.turn().dividedBy(10)) < 0) {
        return;
      }
    }
  }

  private Sample checkedTurn(ContenderProcess process, Load load, Duration length)
      throws IOException, SQLException, Problem {
    Workload workload = load.workload();
    if (workload.rowsStored == 0) {
      return process.turn(load, length);
    }
    database.clear();
    Sample sample = process.turn(load, length);
    database.verifyStored(sample.units() / workload.unitsPerRequest * workload.rowsStored);
    return sample;
  }

  /** Runs a step for a contender that is still in the case. A problem takes it out. */
  private void attempt(Score score, Step step) throws IOException, SQLException {
    if (!score.isRanked()) {
      return;
    }
    ContenderProcess process = processes.get(score.contender);
    if (process == null) {
      process = new ContenderProcess(score.contender, jvmOptions);
      processes.put(score.contender, process);
    }
    try {
      step.run(process);
    } catch (Problem problem) {
      score.problem = problem.getMessage();
      database.endOpenTransactions();
    }
  }

  private interface Step {
    void run(ContenderProcess process) throws IOException, SQLException, Problem;
  }
}
