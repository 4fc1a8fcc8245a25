package dev.penstock.benchmarks;

import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.Table;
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
   * Fills the tables, and runs every case unmeasured, so that the JIT has seen all paths before any
   * is timed. There is no delay here, since a slow link would make too few calls to get them
   * compiled.
   */
  void warmUp(List<Case> cases, Progress progress) throws IOException, SQLException {
    for (Case row : cases) {
      Table table = row.load().workload().table;
      if (table != null) {
        database.fill(table, row.load().size());
      }
      for (Contender contender : row.contenders()) {
        progress.step("warming up " + contender + " on " + row.name());
        long parts =
            contender.settings(row.load()).size()
                * cases.stream().filter(other -> other.contenders().contains(contender)).count();
        for (Score score : emptyScores(contender, row)) {
          attempt(
              score,
              process -> {
                process.connect(database.address(), score.setting);
                checkedTurn(score, row.load(), pace.warmUp().dividedBy(parts));
              });
        }
        disconnect(contender);
      }
    }
  }

  /** Returns each contender's score at its fastest setting. */
  List<Score> measure(Case row, Progress progress) throws IOException, SQLException {
    var scores = new ArrayList<Score>();
    row.contenders().forEach(contender -> scores.addAll(emptyScores(contender, row)));
    Address server = database.address();
    try (Relay relay = Relay.to(server.host(), server.port(), row.delay())) {
      Address address = row.delay().isZero() ? server : server.withPort(relay.port());
      for (Score score : scores) {
        attempt(
            score,
            process -> {
              process.connect(address, score.setting);
              settle(score, row.load());
            });
      }
      for (int turn = 1; turn <= pace.turns(); turn++) {
        progress.step(row.name() + ", turn " + turn + " of " + pace.turns());
        // Nobody always follows the same neighbour, or inherits its leftovers.
        Collections.shuffle(scores);
        for (Score score : scores) {
          attempt(
              score,
              process -> {
                long before = relay.roundTrips();
                Sample sample = checkedTurn(score, row.load(), pace.turn());
                score.samples.add(sample.withRoundTrips(relay.roundTrips() - before));
              });
        }
      }
      for (Contender contender : row.contenders()) {
        disconnect(contender);
      }
    }
    return row.contenders().stream().map(contender -> best(contender, scores)).toList();
  }

  @Override
  public void close() {
    processes.values().forEach(ContenderProcess::close);
  }

  private static List<Score> emptyScores(Contender contender, Case row) {
    return contender.settings(row.load()).stream()
        .map(setting -> new Score(contender, setting))
        .toList();
  }

  /** A problem at any setting outweighs every rate. */
  private static Score best(Contender contender, List<Score> scores) {
    return scores.stream()
        .filter(score -> score.contender == contender)
        .max(
            Comparator.comparingDouble(
                score -> score.isRanked() ? score.medianRate() : Double.POSITIVE_INFINITY))
        .orElseThrow();
  }

  /** Runs unmeasured turns: one to log in and prepare, and more while the JIT is still busy. */
  private void settle(Score score, Load load) throws IOException, SQLException, Problem {
    ContenderProcess process = process(score.contender);
    for (int turn = 0; turn < 2 * pace.turns(); turn++) {
      Duration before = process.timeCompiling();
      checkedTurn(score, load, pace.turn());
      if (process.timeCompiling().minus(before).compareTo(pace.turn().dividedBy(10)) < 0) {
        return;
      }
    }
  }

  private Sample checkedTurn(Score score, Load load, Duration length)
      throws IOException, SQLException, Problem {
    Sample sample = process(score.contender).turn(load, length, score.setting);
    long requests = sample.units() / load.size();
    int valuesStored = load.workload().valuesStored(load.size());
    if (valuesStored > 0) {
      database.verifyStored(requests * valuesStored);
      database.clear();
    } else if (load.workload() == Workload.STORE) {
      database.verifyRecords(load.size(), requests);
      database.clear();
    }
    return sample;
  }

  /** Runs a step for a contender that is still in the case. A problem takes it out. */
  private void attempt(Score score, Step step) throws IOException, SQLException {
    if (!score.isRanked()) {
      return;
    }
    try {
      step.run(process(score.contender));
    } catch (Problem problem) {
      score.problem = problem.getMessage();
      database.endOpenTransactions();
      database.clear();
    }
  }

  private void disconnect(Contender contender) throws IOException {
    try {
      process(contender).disconnect();
    } catch (Problem problem) {
      System.err.println(contender + " could not disconnect: " + problem.getMessage());
    }
  }

  private ContenderProcess process(Contender contender) throws IOException {
    ContenderProcess process = processes.get(contender);
    if (process == null) {
      process = new ContenderProcess(contender, jvmOptions);
      processes.put(contender, process);
    }
    return process;
  }

  private interface Step {
    void run(ContenderProcess process) throws IOException, SQLException, Problem;
  }
}
