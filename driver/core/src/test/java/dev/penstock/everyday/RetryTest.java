package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import dev.penstock.contract.Stages;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetryTest extends Fixture {
  private final AtomicInteger runs = new AtomicInteger();

  @ParameterizedTest
  @ValueSource(strings = {"40001", "40P01"})
  void theBodyRunsAgainUntilItSucceedsAndOnlyTheLastRunCounts(String sqlState) {
    var result =
        single.transaction(
            Tx.defaults().attempts(5),
            tx -> {
              int run = runs.incrementAndGet();
              insert(tx, run);
              return run < 3 ? raise(tx, sqlState) : completedFuture(7L);
            });
    assertThat(await(result)).isEqualTo(7);
    assertThat(observer.stored()).containsExactly(3);
  }

  @ParameterizedTest
  @CsvSource({"40001, 1, 1", "40001, 3, 3", "23505, 3, 1", "40003, 3, 1", "0A000, 3, 1"})
  void attemptsAreBoundedAndOtherErrorsAreFinal(String sqlState, int attempts, int expectedRuns) {
    Function<SqlClient, CompletableFuture<Long>> body =
        tx -> {
          runs.incrementAndGet();
          return raise(tx, sqlState);
        };
    Tx options = Tx.defaults().attempts(attempts);
    fails(db.transaction(options, body), sqlState);
    assertThat(runs.getAndSet(0)).isEqualTo(expectedRuns);
    throwsState(sqlState, () -> db.transactionBlocking(options, tx -> body.apply(tx).join()));
    assertThat(runs).hasValue(expectedRuns);
  }

  @Test
  void aConflictThatShowsOnlyAtCommitIsRetried() {
    Function<SqlClient, Long> skew =
        tx ->
            tx.sql("insert into t select count(*) + $1 from t", 10 * runs.incrementAndGet())
                .count()
                .join();
    var bodiesEnded = new AtomicInteger();
    db.transactionBlocking(
        Tx.serializable().attempts(2),
        tx -> {
          skew.apply(tx);
          if (runs.get() == 1) {
            single.transactionBlocking(Tx.serializable(), skew);
          }
          return bodiesEnded.incrementAndGet();
        });
    assertThat(bodiesEnded).hasValue(2);
    assertThat(observer.stored()).containsExactly(20, 31);
  }

  @Test
  void aConflictIsRetriedWhenTheBodyWrappedItOrNeverLooked() {
    db.transactionBlocking(
        Tx.defaults().attempts(3),
        tx -> {
          int run = runs.incrementAndGet();
          if (run == 1) {
            raise(tx, "40001");
          } else if (run == 2) {
            throw new IllegalStateException(failure(raise(tx, "40001")));
          }
          return insert(tx, run).join();
        });
    assertThat(observer.stored()).containsExactly(3);
  }

  @Test
  void aConflictInASavepointRerunsTheWholeBody() {
    await(
        db.transaction(
            Tx.serializable().attempts(2),
            tx -> {
              int run = runs.incrementAndGet();
              return tx.transaction(inner -> run == 1 ? raise(inner, "40001") : insert(inner, run));
            }));
    assertThat(observer.stored()).containsExactly(2);
  }

  @Test
  void theHandleOfAnEarlierAttemptIsDead() {
    var handles = new ArrayList<SqlClient>();
    single.transactionBlocking(
        Tx.defaults().attempts(2),
        tx -> {
          handles.add(tx);
          return handles.size() == 1
              ? raise(tx, "40001").join()
              : failsCleanly(insert(handles.get(0), 1), "25000");
        });
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void contendingIncrementsAreAllCounted() {
    observer.run("insert into t values (0)");
    Function<SqlClient, CompletableFuture<Long>> increment =
        tx ->
            tx.sql("select n from t")
                .one(int.class)
                .thenCompose(n -> tx.sql("update t set n = $1", n + 1).count());
    Stream.generate(() -> db.transaction(Tx.serializable().attempts(50), increment))
        .limit(30)
        .toList()
        .forEach(Stages::await);
    assertThat(observer.stored()).containsExactly(30);
  }

  private static CompletableFuture<Long> raise(SqlClient client, String sqlState) {
    return client.sql("do $$ begin raise sqlstate '" + sqlState + "'; end $$").count();
  }
}
