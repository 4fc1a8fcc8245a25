package dev.penstock.everyday;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.settle;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.allOf;
import static jdk.incubator.sql2.AdbaSessionProperty.NETWORK_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.testkit.Relay;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeoutTest extends Fixture {
  private static final String INSERT_AT_GATE =
      "insert into t select 1 from pg_advisory_xact_lock(1)";
  private static final Duration SHORT = ofMillis(100);

  @Test
  void aTimeoutStopsItsStatementAndNoNeighbour() {
    int pid = pid(single);
    observer.closeGate();
    var before = insert(single, 2);
    var timed = single.sql(INSERT_AT_GATE).timeout(SHORT).count();
    var after = single.sql("insert into t select 3 from pg_sleep(0.2)").count();

    failsCleanly(timed, "57014");
    await(allOf(before, after));
    assertThat(observer.stored()).containsExactlyInAnyOrder(2, 3);
    assertThat(pid(single)).isEqualTo(pid);
  }

  @Test
  void theClockIncludesTheWaitForAConnection() {
    CompletableFuture<Void> holder = borrow(single);
    Query timed = single.sql("insert into t values (1) returning n").timeout(SHORT);
    var published = Recorder.all(timed.publish(int.class));
    failsCleanly(timed.count(), "57014");
    failsCleanly(published, "57014");
    holder.complete(null);
    pid(single);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void eachRunHasTheWholeLimitAndTheOriginalQueryHasNone() {
    Query untimed = single.sql("select pg_sleep(0.15)");
    failsCleanly(untimed.timeout(ofMillis(20)).count(), "57014");
    assertThat(await(untimed.count())).isOne();
    Query timed = single.sql("select 1").timeout(ofSeconds(1));
    assertThat(await(timed.count())).isOne();
    await(single.sql("select pg_sleep(1)").count());
    assertThat(await(timed.count())).isOne();
  }

  @Test
  void theExtremeLimitsMeanWhatTheySay() {
    observer.closeGate();
    failsCleanly(db.sql(WAIT_AT_GATE).timeout(Duration.ofNanos(1)).count(), "57014");
    assertThat(await(db.sql("select 1").timeout(ofSeconds(Long.MAX_VALUE)).count())).isOne();
  }

  @Test
  void aSilentServerLeavesTheOutcomeUnknown() {
    Relay relay = relay(Duration.ZERO);
    Database far = open(builder(relay).maxConnections(1));
    pid(far);
    relay.silence(true);
    // Were it to expire before it is sent, the outcome would be known.
    var timed = far.sql(INSERT, 1).timeout(ofSeconds(1)).count();
    settle(timed);
    relay.silence(false);
    assertThat(fails(timed, "40003").mayHaveRun()).isTrue();
    assertThat(await(far.sql("select 7").one(int.class))).isEqualTo(7);
  }

  @Test
  void inATransactionATimeoutCoversOneStatement() {
    single.transactionBlocking(
        tx -> {
          tx.sql("set local statement_timeout = '20s'").count();
          tx.sql(INSERT, 1).timeout(ofSeconds(5)).count();
          String after = await(tx.sql("show statement_timeout").one(String.class));
          return assertThat(after).isEqualTo("20s");
        });
    observer.closeGate();
    failsCleanly(
        single.transaction(
            tx -> insert(tx, 2).thenCompose(n -> tx.sql(WAIT_AT_GATE).timeout(SHORT).count())),
        "57014");
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void aTimeoutHoldsForStreamsAndInsideAtomically() {
    observer.closeGate();
    Query timed = db.sql(INSERT_AT_GATE + " returning n").timeout(SHORT);
    throwsState("57014", () -> timed.stream(int.class).toList());
    failsCleanly(db.atomically(db.sql(INSERT, 2), timed), "57014");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aSilentServerDoesNotHoldUpTheTransactionAroundATimedStatement() {
    Relay relay = relay(Duration.ZERO);
    Database first = open(builder(relay).maxConnections(1));
    Database second = open(builder(relay).maxConnections(1));
    leaveAConnectionReady(first);
    leaveAConnectionReady(second);
    relay.silence(true);
    try {
      var transaction = first.transaction(tx -> tx.sql(INSERT, 1).timeout(SHORT).count());
      var atomic = second.atomically(second.sql(INSERT, 2).timeout(SHORT));
      fails(transaction, "40003", "57014");
      fails(atomic, "40003", "57014", "08007");
    } finally {
      relay.silence(false);
    }
  }

  @Test
  void theNetworkTimeoutSparesAConnectionThatWaitsForTheApplication() {
    Database strict = open(builder().property(NETWORK_TIMEOUT, ofSeconds(1)));
    var missed = new AtomicBoolean();
    await(strict.listen("news", notification -> {}, () -> missed.set(true)));
    var paused =
        Recorder.subscribe(strict.sql("select generate_series(1, 50000)").publish(int.class), 1);
    var source = new SubmissionPublisher<ByteBuffer>();
    var copy = strict.copyIn("copy t from stdin", source);
    paused.awaitItems(1);
    eventually(() -> assertThat(source.hasSubscribers()).isTrue());
    // This one began to wait last, so the others have waited for longer than the limit.
    fails(holdAtGate(strict), "08006");

    source.close();
    paused.request(Long.MAX_VALUE);
    assertThat(await(paused.end)).hasSize(50_000);
    assertThat(await(copy)).isZero();
    assertThat(missed).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"0, 20", "10s, 10", "1min, 20"})
  void aTimeoutOnlyTightensTheServersOwn(String servers, int mostSeconds) {
    Database limited = open(builder().maxConnections(1).setting("statement_timeout", servers));
    String limit =
        "select extract(epoch from current_setting('statement_timeout')::interval)::float8";
    Function<SqlClient, Double> timed =
        client -> await(client.sql(limit).timeout(Duration.ofSeconds(20)).one(double.class));

    assertThat(List.of(timed.apply(limited), limited.transactionBlocking(timed)))
        .allSatisfy(seconds -> assertThat(seconds).isPositive().isLessThanOrEqualTo(mostSeconds));
    assertThat(await(limited.sql("show statement_timeout").one(String.class))).isEqualTo(servers);
  }
}
