package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.Tx;
import dev.penstock.error.PenstockException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@link Tx#timeout} bounds a whole transaction. */
class TransactionTimeoutTest extends SharingFixture {
  private static final Tx BRIEF = Tx.defaults().timeout(ofMillis(300));

  @Test
  void itCoversTheWaitForAConnection() {
    CompletableFuture<Void> holder = borrow(single);
    var bodies = new AtomicInteger();

    var waiting = single.transaction(BRIEF, tx -> completedFuture(bodies.incrementAndGet()));
    throwsState("57014", () -> single.transactionBlocking(BRIEF, tx -> bodies.incrementAndGet()));

    assertThat(failsCleanly(waiting, "57014")).hasMessageContaining("timeout of 300 ms");
    assertThat(single.stats().waiting()).isZero();
    holder.complete(null);
    pid(single);
    assertThat(bodies).hasValue(0);
  }

  @Test
  void itStopsARunningStatementAndKeepsTheConnection() {
    int pid = pid(single);

    failsCleanly(
        single.transaction(
            BRIEF, tx -> insert(tx, 1).thenCompose(n -> tx.sql(SLOW_INSERT, 2, FOREVER).count())),
        "57014");

    assertThat(pid(single)).isEqualTo(pid);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void itRollsBackWhileABlockingBodyIsElsewhere() {
    pid(single);
    var late = new AtomicReference<CompletableFuture<Long>>();

    PenstockException failure =
        throwsState(
            "57014",
            () ->
                single.transactionBlocking(
                    BRIEF,
                    tx -> {
                      insert(tx, 1);
                      await(insert(single, 1)); // it needs the connection and the lock
                      late.set(insert(tx, 2));
                      return "done";
                    }));

    assertThat(failure.mayHaveRun()).isFalse();
    failsCleanly(late.get(), "57014");
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void itCoversAllAttemptsTogether() {
    var conflicting =
        single.transaction(
            BRIEF.attempts(Integer.MAX_VALUE),
            tx -> tx.script("do 'begin raise serialization_failure; end'"));

    fails(conflicting, "57014");
  }

  @Test
  void itStopsACommitThatWaitsForALock() {
    observer.run("create table claim (id int unique deferrable initially deferred)");
    CompletableFuture<Void> rival = hold(db, "insert into claim values (1)");
    pid(single);

    var transaction =
        single.transaction(
            Tx.defaults().timeout(ofSeconds(1)),
            tx -> tx.sql("insert into claim values (1)").count());
    awaitWaiting("Lock", 1);

    failsCleanly(transaction, "57014");
    rival.completeExceptionally(new IllegalStateException("roll back"));
    awaitNoActiveStatement();
    assertThat(observer.run("table claim")).isEmpty();
  }

  @Test
  void aCommitUnderWayThatIsNeverAnsweredIsUnknown() {
    Database pool = pool(1);
    pid(pool);

    var transaction =
        pool.transaction(
            Tx.defaults().timeout(ofSeconds(1)),
            tx -> insert(tx, 1).thenRun(() -> link.silence(true)));

    assertThat(fails(transaction, "08007").mayHaveRun()).isTrue();
    link.silence(false);
  }

  @Test
  void aCommitUnderWayThatSucceedsIsReportedAsThat() {
    observer.run(
        """
        create function linger() returns trigger language plpgsql as $$
        begin
          perform pg_sleep(600);
        exception when query_canceled then return null;
        end $$;
        create constraint trigger linger after insert on t
          deferrable initially deferred for each row execute function linger()
        """);
    var transaction = single.transaction(tx -> insert(tx, 1));
    awaitWaiting("PgSleep", 1);

    transaction.cancel(true);

    assertThat(await(transaction)).isOne();
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void aTransactionThatEndsInTimeLeavesTheNextOneAlone() {
    pid(single);
    Tx options = Tx.defaults().timeout(ofSeconds(1));
    await(single.transaction(options, tx -> insert(tx, 1)));

    await(single.transaction(tx -> tx.sql(SLOW_INSERT, 2, 1100).count()));

    assertThat(observer.stored()).containsExactly(1, 2);
  }

  @Test
  void statementsThatTimeOutBehindALockAllSaySo() {
    Database pool = pool(2);
    teach(pool, SLOW_INSERT, 0, 0);
    CompletableFuture<Void> stranger = hold(single, "lock table t");
    Query timed = pool.sql(SLOW_INSERT, 0, 0).timeout(ofMillis(300));

    Stream.generate(timed::count).limit(50).toList().forEach(each -> failsCleanly(each, "57014"));

    stranger.complete(null);
  }

  @Test
  void aLimitMustBePositiveAndBelongsToTheOutermostTransaction() {
    assertThatThrownBy(() -> Tx.defaults().timeout(Duration.ZERO))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(failure(db.transaction(tx -> tx.transaction(BRIEF, inner -> insert(inner, 1)))))
        .hasMessageContaining("Give them to the outer transaction");
  }
}
