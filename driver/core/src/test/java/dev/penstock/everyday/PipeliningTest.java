package dev.penstock.everyday;

import static dev.penstock.config.PenstockSessionProperty.PIPELINE_DEPTH;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.Row;
import dev.penstock.api.SqlClient;
import dev.penstock.contract.Stages;
import dev.penstock.testkit.Relay;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PipeliningTest extends Fixture {
  @Test
  void manyStatementsShareAFewRoundTrips() {
    Relay relay = relay(ofMillis(30));
    Database far = open(builder(relay).maxConnections(3));
    pid(far);
    long before = relay.roundTrips();

    var echoes = IntStream.range(0, 200).mapToObj(n -> echo(far, n)).toList();
    assertThat(echoes).map(Stages::await).isEqualTo(IntStream.range(0, 200).boxed().toList());
    assertThat(relay.roundTrips() - before).isLessThan(20);
  }

  @Test
  void timedStatementsPipelineToo() {
    Relay relay = relay(ofMillis(30));
    Database far = open(builder(relay).maxConnections(1));
    pid(far);
    long before = relay.roundTrips();

    Query timed = far.sql("select 1").timeout(ofSeconds(10));
    Stream.generate(timed::count).limit(100).toList().forEach(Stages::await);
    assertThat(relay.roundTrips() - before).isLessThan(10);
  }

  @Test
  void aFirstExecutionTakesOneRoundTrip() {
    Relay relay = relay(ofMillis(5));
    Database far = open(builder(relay).maxConnections(1));
    pid(far);
    long before = relay.roundTrips();
    await(far.sql("select $1::int = any($2), $3::text", 1, List.of(1, 2), "a").one(Row.class));
    assertThat(relay.roundTrips() - before).isOne();
  }

  @Test
  void eachStatementCommitsOrFailsAlone() {
    String sql = "insert into t select $1 + 0 / ($1 % 3)";
    var outcomes = IntStream.range(0, 300).mapToObj(n -> single.sql(sql, n).count()).toList();
    for (int n = 0; n < outcomes.size(); n++) {
      if (n % 3 == 0) {
        failsCleanly(outcomes.get(n), "22012");
      } else {
        assertThat(await(outcomes.get(n))).isOne();
      }
    }
    assertThat(observer.stored()).hasSize(200);
  }

  @Test
  void newWorkIsSteeredAroundASlowStatement() {
    pid(db);
    var slow = holdAtGate(db);
    awaitOverdue();
    IntStream.range(0, 500).mapToObj(n -> echo(db, n)).toList().forEach(Stages::await);
    assertThat(slow).isNotDone();
  }

  @Test
  void whenEveryConnectionIsSlowWorkWaitsForTheFirstThatIsFree() {
    Database pair = open(builder().maxConnections(2));
    observer.run("select pg_advisory_lock(2)");
    var slow = holdAtGate(pair);
    awaitOverdue();
    pair.sql("select pg_advisory_xact_lock(2)").count();
    observer.awaitWaitingAtGate(2);
    awaitOverdue();

    var waiting = IntStream.range(0, 20).mapToObj(n -> echo(pair, n)).toList();
    observer.run("select pg_advisory_unlock(2)");
    waiting.forEach(Stages::await);
    assertThat(slow).isNotDone();
    observer.openGate();
  }

  @Test
  void pipelineDepthBoundsWhatIsInFlight() {
    Relay relay = relay(ofMillis(5));
    Database shallow = open(builder(relay).maxConnections(1).property(PIPELINE_DEPTH, 1));
    pid(shallow);
    long before = relay.roundTrips();
    IntStream.range(0, 20).mapToObj(n -> echo(shallow, n)).toList().forEach(Stages::await);
    assertThat(relay.roundTrips() - before).isEqualTo(20);
  }

  @Test
  void largeArgumentsAndResultsInBothDirectionsDoNotDeadlock() {
    String large = "x".repeat(1 << 20);
    Query query = single.sql("select $1::text", large);
    var echoes = Stream.generate(() -> query.one(String.class)).limit(30).toList();
    assertThat(echoes).allMatch(echo -> await(echo).equals(large));
  }

  private static CompletableFuture<Integer> echo(SqlClient client, int n) {
    return client.sql("select $1::int", n).one(int.class);
  }

  private static void awaitOverdue() {
    String young = "wait_event = 'advisory' and clock_timestamp() - query_start < '200 ms'";
    eventually(() -> assertThat(observer.backends(young)).isEmpty());
  }
}
