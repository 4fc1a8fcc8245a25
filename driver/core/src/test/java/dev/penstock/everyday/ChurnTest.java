package dev.penstock.everyday;

import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.settle;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.contract.Stages;
import dev.penstock.error.PenstockException;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChurnTest extends Fixture {
  private static final int JOBS = 1500;

  record Line(int n) {}

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void amidCutsAndCancelsEveryOutcomeTellsTheTruth(int connections) {
    Relay relay = relay(Duration.ZERO);
    Database pool = open(builder(relay).maxConnections(connections));
    observer.run("alter table t drop constraint t_n_key");
    var random = new Random(connections);
    var jobs = new ArrayList<CompletableFuture<?>>();
    for (int job = 1; job <= JOBS; job++) {
      CompletableFuture<?> started = storePair(pool, job, random.nextInt(9));
      jobs.add(started);
      if (random.nextInt(15) == 0) {
        started.cancel(true);
      } else if (random.nextInt(10) == 0) {
        settle(started);
      }
      if (random.nextInt(100) == 0) {
        relay.cut();
      }
    }
    jobs.stream().filter(job -> !job.isCancelled()).forEach(Stages::settle);
    pool.close();
    eventually(() -> assertThat(observer.backends("true")).isEmpty());

    List<Object> stored = observer.stored();
    assertThat(stored).doesNotHaveDuplicates().hasSizeGreaterThan(JOBS / 2);
    var present = new HashSet<>(stored);
    for (int job = 1; job <= JOBS; job++) {
      assertThat(present.contains(-job)).as("half of job %d", job).isEqualTo(present.contains(job));
      assertTruthful(jobs.get(job - 1), present.contains(job));
    }
  }

  private static void assertTruthful(CompletableFuture<?> job, boolean stored) {
    if (job.isCancelled()) {
      return;
    }
    Throwable failure = settle(job);
    if (failure == null) {
      assertThat(stored).as("a success is stored").isTrue();
    } else {
      PenstockException lost = fails(job, "08001", "08006", "08007");
      assertThat(lost.mayHaveRun() || !stored).as("stored despite %s", lost).isTrue();
    }
  }

  /** Stores n and -n, both or neither, in one of several ways. */
  private static CompletableFuture<?> storePair(Database pool, int n, int way) {
    Query both = pool.sql("insert into t values ($1), ($2) returning n", n, -n);
    return switch (way) {
      case 0 -> pool.transaction(tx -> insert(tx, n).thenCompose(one -> insert(tx, -n)));
      case 1 -> pool.atomically(pool.sql(INSERT, n), pool.sql(INSERT, -n));
      case 2 -> pool.batch(INSERT, List.of(n, -n));
      case 3 -> pool.copyIn("t", Line.class, List.of(new Line(n), new Line(-n)));
      case 4 ->
          pool.script("insert into t values (%d); insert into t values (%d)".formatted(n, -n));
      case 5 -> pool.session(session -> session.batch(INSERT, List.of(n, -n)));
      case 6 -> Recorder.all(both.publish(int.class));
      case 7 -> both.timeout(ofSeconds(20)).count();
      default -> both.count();
    };
  }
}
