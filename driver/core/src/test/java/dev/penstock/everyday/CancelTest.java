package dev.penstock.everyday;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class CancelTest extends Fixture {
  @Test
  void cancellingWithdrawsEveryKindOfUnsentWork() {
    CompletableFuture<Void> holder = borrow(single);
    var bodies = new AtomicInteger();
    var withdrawn =
        List.of(
            insert(single, 1),
            single.sql(INSERT + " returning n", 2).optional(int.class),
            single.batch(INSERT, List.of(3)),
            single.script("insert into t values (4)"),
            single.atomically(single.sql(INSERT, 5)),
            single.copyIn("copy t (n) from stdin", new ByteArrayInputStream("6\n".getBytes(UTF_8))),
            single.transaction(tx -> completedFuture(bodies.incrementAndGet())),
            single.session(session -> completedFuture(bodies.incrementAndGet())));
    var kept = single.transaction(tx -> insert(tx, 9));
    assertThat(withdrawn).allMatch(future -> future.cancel(true));

    holder.complete(null);
    await(kept);
    pid(single);
    assertThat(observer.stored()).containsExactly(9);
    assertThat(bodies).hasValue(0);
  }

  @Test
  void cancellingASentStatementNeverHitsANeighbour() {
    pid(single);
    var sent = new ArrayList<CompletableFuture<Long>>();
    observer.closeGate();
    // Submitted from a completion, all three leave in one write.
    await(
        single
            .sql("select pg_sleep(0.02)")
            .count()
            .thenRun(
                () -> {
                  sent.add(single.sql(WAIT_AT_GATE).count());
                  sent.add(single.sql("select 1").count());
                  sent.add(insert(single, 1));
                }));
    observer.awaitWaitingAtGate(1);
    sent.get(1).cancel(true);
    pid(db);
    observer.openGate();
    assertThat(await(sent.get(0))).isOne();
    assertThat(await(sent.get(2))).isOne();
  }

  @Test
  void cancelsThatRaceWithTheirAnswersHitNoLaterWork() {
    var random = new Random(1);
    for (int round = 0; round < 100; round++) {
      var doomed = single.sql("select pg_sleep(0.001)").count();
      LockSupport.parkNanos(random.nextInt(2_000_000));
      doomed.cancel(true);
      assertThat(await(single.sql("select pg_sleep(0.001)").count())).isOne();
    }
  }

  @Test
  void aCancelledTransactionReturnsItsConnectionOnceItsBodyEnds() {
    var begun = new CompletableFuture<Long>();
    var proceed = new CompletableFuture<Void>();
    var transaction =
        single.transaction(
            tx -> insert(tx, 1).thenAccept(begun::complete).thenCompose(none -> proceed));
    await(begun);
    transaction.cancel(true);
    proceed.complete(null);
    pid(single);
    assertThat(observer.stored()).as("its COMMIT had not been sent").isEmpty();
  }

  @Test
  void cancellingACopyWhoseSourceIsIdleFreesItsConnection() {
    try (var source = new SubmissionPublisher<ByteBuffer>()) {
      var copy = single.copyIn("copy t from stdin", source);
      eventually(() -> assertThat(source.hasSubscribers()).isTrue());
      copy.cancel(true);
      assertThat(await(insert(single, 1))).isOne();
      eventually(() -> assertThat(source.hasSubscribers()).isFalse());
    }
  }

  @Test
  void aCancelledCopyDoesNotCommitWhenItsSourceThenEnds() {
    try (var source = new SubmissionPublisher<ByteBuffer>()) {
      var copy = single.copyIn("copy t (n) from stdin", source);
      eventually(() -> assertThat(source.hasSubscribers()).isTrue());
      source.submit(ByteBuffer.wrap("1\n".getBytes(UTF_8)));
      copy.cancel(true);
    }
    pid(single);
    assertThat(observer.stored()).isEmpty();
  }
}
