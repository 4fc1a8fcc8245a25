package dev.penstock.benchmarks;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs cases. Contenders take short turns, one at a time, so that drift hits them all alike. */
final class Harness implements AutoCloseable {
  /** After a third of the turns, a setting this far behind its entry's best is given up. */
  private static final double HOPELESS = 0.8;

  private static final int FEWEST_TURNS_TO_JUDGE = 2;

  private final Suite suite;
  private final Stage stage;
  private final Pace pace;
  private final Progress progress;
  private final Map<String, ContenderJvm> jvms = new HashMap<>();

  Harness(Suite suite, Stage stage, Pace pace) {
    this.suite = suite;
    this.stage = stage;
    this.pace = pace;
    progress =
        new Progress(
            scores(stage.cases())
                .mapToInt(score -> turns(score.row) + (score.entry.inJvm() ? 2 : 0))
                .sum());
  }

  /**
   * Runs every case unmeasured, so that the JIT has seen all paths before any is timed. There is no
   * relay here, since a slow link would make too few calls to get them compiled.
   */
  void warmUp() throws Exception {
    List<Score> all = scores(stage.cases()).filter(score -> score.entry.inJvm()).toList();
    for (Score score : all) {
      String name = score.entry.name();
      progress.step("warming up " + name + " on " + score.row.name());
      // A tiny run only checks answers, and its measured turns do that.
      if (stage.size() != Size.TINY) {
        long parts = all.stream().filter(other -> other.entry.name().equals(name)).count();
        var player = new Player(score, stage);
        player.open(jvm(score.entry), false);
        player.practise(pace.warmUp().dividedBy(parts));
        player.close();
      }
    }
  }

  /** Measures a group of cases together. Returns each entry's score at its fastest setting. */
  List<Score> measure(List<Case> group) throws Exception {
    List<Score> scores = scores(group).toList();
    var players = new ArrayList<Player>();
    try {
      // JVMs that start together are ready sooner.
      for (Score score : scores) {
        jvm(score.entry);
      }
      for (Score score : scores) {
        if (score.entry.inJvm()) {
          progress.step("settling " + score.entry.name() + " on " + score.row.name());
        }
        var player = new Player(score, stage);
        players.add(player);
        player.open(jvm(score.entry), score.row.isRelayed());
        player.settle(pace);
      }
      takeTurns(players, scores);
    } finally {
      players.forEach(Player::close);
    }
    List<Score> best = scores.stream().filter(score -> score.equals(best(score, scores))).toList();
    for (Score score : best) {
      if (score.row.countsWireBytes && !score.row.isRelayed()) {
        var player = new Player(score, stage);
        player.open(jvm(score.entry), true);
        player.practise(Duration.ZERO);
        player.countWireBytes();
        player.close();
      }
    }
    return best;
  }

  @Override
  public void close() {
    jvms.values().parallelStream().forEach(ContenderJvm::close);
  }

  private void takeTurns(List<Player> players, List<Score> scores) throws Exception {
    var playing = new ArrayList<Player>(players);
    for (int turn = 1; !playing.isEmpty(); turn++) {
      // Nobody always follows the same neighbour, or inherits its leftovers.
      Collections.shuffle(playing);
      for (Player player : playing) {
        Case row = player.score.row;
        progress.step(row.name() + ", turn " + turn + " of " + turns(row));
        player.takeTurn(pace.turn());
      }
      for (Player player : List.copyOf(playing)) {
        int left = turns(player.score.row) - turn;
        if (left == 0 || isOut(player.score, scores)) {
          playing.remove(player);
          progress.skip(left);
        }
      }
    }
  }

  private boolean isOut(Score score, List<Score> scores) {
    Score best = best(score, scores);
    return best.hasProblem()
        || (score.samples.size() >= Math.max(FEWEST_TURNS_TO_JUDGE, turns(score.row) / 3)
            && score.rate(1) < HOPELESS * best.medianRate());
  }

  /** The best setting of a score's entry. A problem at any setting outweighs every rate. */
  private static Score best(Score own, List<Score> scores) {
    return scores.stream()
        .filter(score -> score.row.equals(own.row) && score.entry.equals(own.entry))
        .max(
            Comparator.comparing(Score::hasProblem)
                .thenComparingInt(score -> score.samples.size())
                .thenComparingDouble(score -> score.samples.isEmpty() ? 0 : score.medianRate()))
        .orElseThrow();
  }

  private static Stream<Score> scores(List<Case> cases) {
    var scores = Stream.<Score>builder();
    for (Case row : cases) {
      for (Entry entry : row.entries) {
        entry.settings().forEach(setting -> scores.add(new Score(row, entry, setting)));
      }
    }
    return scores.build();
  }

  private int turns(Case row) {
    return row.turns.orElse(pace.turns());
  }

  /** The entry's JVM, which is started anew if it has died, or null if the entry has none. */
  private @Nullable ContenderJvm jvm(Entry entry) throws IOException {
    if (!entry.inJvm()) {
      return null;
    }
    ContenderJvm jvm = jvms.get(entry.name());
    if (jvm == null || !jvm.isAlive()) {
      jvm = new ContenderJvm(suite, stage.size(), entry.contender());
      jvms.put(entry.name(), jvm);
    }
    return jvm;
  }
}
