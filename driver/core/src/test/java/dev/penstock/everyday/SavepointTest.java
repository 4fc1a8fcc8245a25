package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.settle;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SavepointTest extends Fixture {
  @Test
  void aFailedSavepointUndoesOnlyItsOwnWork() {
    await(
        db.transaction(
            tx -> {
              insert(tx, 1);
              return tx.transaction(inner -> insert(inner, 2).thenCompose(n -> insert(inner, 1)))
                  .exceptionally(duplicate -> 0L)
                  .thenCompose(n -> tx.transaction(inner -> insert(inner, 3)))
                  .thenCompose(n -> insert(tx, 4));
            }));
    assertThat(observer.stored()).containsExactly(1, 3, 4);
  }

  @Test
  void savepointsNest() {
    db.transactionBlocking(
        tx -> {
          insert(tx, 1);
          throwsState(
              "22012",
              () ->
                  tx.transactionBlocking(
                      middle -> {
                        insert(middle, 2);
                        middle.transactionBlocking(inner -> insert(inner, 3).join());
                        failsCleanly(middle.transaction(inner -> insert(inner, 3)), "23505");
                        return middle.sql("select 1 / 0").count().join();
                      }));
          return insert(tx, 4).join();
        });
    assertThat(observer.stored()).containsExactly(1, 4);
  }

  @Test
  void aSavepointContainsFailuresThatItsBodyIgnoredOrNeverSent() {
    db.transactionBlocking(
        tx -> {
          fails(
              tx.transaction(inner -> insertThenIgnore(inner, inner.sql("select 1 / 0"))), "22012");
          fails(
              tx.transaction(inner -> insertThenIgnore(inner, inner.sql(INSERT, "\uD800"))),
              "22000");
          return insert(tx, 2).join();
        });
    assertThat(observer.stored()).containsExactly(2);
  }

  @Test
  void aSavepointDoesNotUndoAnEarlierFailureOfTheTransaction() {
    var transaction =
        db.transaction(
            tx -> {
              insertThenIgnore(tx, tx.sql("select pg_sleep(0.02), 1 / (random() * 0)::int"));
              return tx.transaction(inner -> insert(inner, 2)).exceptionally(ignored -> 0L);
            });
    failsCleanly(transaction, "22012");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void theOuterRollbackUndoesAReleasedSavepoint() {
    var transaction =
        db.transaction(
            tx -> tx.transaction(inner -> insert(inner, 1)).thenCompose(n -> insert(tx, 1)));
    failsCleanly(transaction, "23505");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void theOuterHandleIsRefusedWhileASavepointIsOpen() {
    var refused = new CompletableFuture<CompletableFuture<Long>>();
    settle(
        db.transaction(
            tx -> tx.transaction(inner -> completedFuture(refused.complete(insert(tx, 1))))));
    failsCleanly(await(refused), "25000");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void theInnerHandleIsDeadAfterItsSavepoint() {
    var transaction =
        db.transaction(
            tx ->
                tx.transaction(inner -> completedFuture(inner))
                    .thenCompose(dead -> insert(dead, 1)));
    failsCleanly(transaction, "25000");
  }

  @Test
  void aSavepointThatTheBodyDidNotAwaitIsNeverCommittedByHalves() {
    var transaction =
        db.transaction(
            tx -> {
              tx.transaction(
                  inner ->
                      inner
                          .sql("insert into t select 1 from pg_sleep(0.05)")
                          .count()
                          .thenCompose(n -> insert(inner, 2)));
              return completedFuture(null);
            });
    List<Object> expected = settle(transaction) == null ? List.of(1, 2) : List.of();
    assertThat(observer.stored()).isEqualTo(expected);
  }

  @Test
  void aSavepointTakesNoOptions() {
    for (Tx options :
        List.of(Tx.serializable(), Tx.defaults().readOnly(), Tx.defaults().attempts(2))) {
      assertThat(failure(db.transaction(tx -> tx.transaction(options, inner -> insert(inner, 1)))))
          .hasMessageContaining("savepoint");
    }
    assertThat(observer.stored()).isEmpty();
  }

  private static CompletableFuture<Void> insertThenIgnore(SqlClient client, Query failing) {
    insert(client, 1);
    failing.count();
    return completedFuture(null);
  }
}
