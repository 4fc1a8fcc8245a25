package dev.penstock.everyday;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.settle;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.allOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Tx;
import dev.penstock.testkit.Relay;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Iterator;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LostConnectionTest extends Fixture {
  private Relay relay;
  private Database far;

  @BeforeEach
  void connectThroughARelay() {
    relay = relay(Duration.ZERO);
    far = open(builder(relay).maxConnections(1));
    pid(far);
  }

  @Test
  void aSentStatementMayHaveRunAndIsNotSentAgain() {
    observer.closeGate();
    var sent = far.sql("insert into t select null from pg_advisory_xact_lock(1)").count();
    observer.awaitWaitingAtGate(1);
    relay.cut();
    assertThat(fails(sent, "08006").mayHaveRun()).isTrue();

    observer.openGate();
    pid(far);
    awaitNoActiveStatement();
    assertThat(observer.stored()).hasSize(1);
  }

  @Test
  void workThatWasStillWaitingGetsANewConnection() {
    observer.closeGate();
    var held = far.transaction(tx -> tx.sql(WAIT_AT_GATE).count());
    observer.awaitWaitingAtGate(1);
    var statement = insert(far, 1);
    var transaction = far.transaction(tx -> insert(tx, 2));
    relay.cut();

    fails(held, "08006");
    await(allOf(statement, transaction));
    assertThat(observer.stored()).containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void aTransactionLostBeforeItsCommitHadNoEffectAndIsNotRetried() {
    var runs = new AtomicInteger();
    var lost =
        throwsState(
            "08006",
            () ->
                far.transactionBlocking(
                    Tx.defaults().attempts(3),
                    tx -> {
                      runs.incrementAndGet();
                      await(insert(tx, 1));
                      relay.cut();
                      return insert(tx, 2).join();
                    }));
    assertThat(lost.mayHaveRun()).isFalse();
    assertThat(runs).hasValue(1);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aTransactionLostDuringItsCommitMayHaveRun() {
    observer.run(
        """
        create function wait() returns trigger language plpgsql
          as 'begin perform pg_advisory_xact_lock(1); return null; end';
        create constraint trigger at_commit after insert on t initially deferred
          for each row execute function wait()
        """);
    observer.closeGate();
    var transaction = far.transaction(Tx.defaults().attempts(3), tx -> insert(tx, 1));
    observer.awaitWaitingAtGate(1);
    relay.cut();
    assertThat(fails(transaction, "08007").mayHaveRun()).isTrue();
  }

  @Test
  void aSessionNeverMovesToAnotherConnection() {
    far.sessionBlocking(
        session -> {
          observer.terminate(pid(session));
          fails(session.sql("select pg_sleep(5)").count(), "57P01", "08006");
          return failsCleanly(insert(session, 1), "57P01", "08006", "08003");
        });
    assertThat(await(insert(far, 2))).isOne();
  }

  @Test
  void aStreamFailsInsteadOfEndingEarly() {
    try (Stream<Integer> rows = far.sql(ENDLESS).stream(int.class)) {
      Iterator<Integer> reader = rows.iterator();
      reader.next();
      relay.cut();
      throwsState("08006", () -> reader.forEachRemaining(row -> {}));
    }
    assertThat(await(insert(far, 1))).isOne();
  }

  @Test
  void aCopyFailsAndStopsItsSource() {
    var rows =
        new Feed<>(
            Stream.iterate(0, n -> n + 1).map(n -> ByteBuffer.wrap((n + "\n").getBytes(UTF_8))));
    var copy = far.copyIn("copy t (n) from stdin", rows);
    String underWay = "select 1 from pg_stat_progress_copy where bytes_processed > 0";
    eventually(() -> assertThat(observer.run(underWay)).isNotEmpty());
    relay.cut();
    fails(copy, "08006");
    await(rows.cancelled);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aConnectionThatDiedWhileIdleIsReplaced() {
    int pid = pid(far);
    observer.terminate(pid);
    eventually(() -> assertThat(observer.backends("pid = " + pid)).isEmpty());
    // The first statement can still race with the news of the loss.
    settle(far.sql("select 1").count());
    assertThat(pid(far)).isNotEqualTo(pid);
  }

  @Test
  void aServerThatHangsUpOnEveryLoginFailsAllWaitingWork() {
    Database absent = open(Penstock.builder().url(url(server.port()) + "_absent"));
    var work = IntStream.range(0, 50).mapToObj(n -> insert(absent, n)).toList();
    var transaction = absent.transaction(tx -> insert(tx, 1));
    work.forEach(statement -> failsCleanly(statement, "3D000"));
    failsCleanly(transaction, "3D000");
  }
}
