package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static java.util.concurrent.CompletableFuture.allOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Query;
import org.junit.jupiter.api.Test;

class AtomicallyTest extends Fixture {
  @Test
  void aFailureUndoesAllAndTouchesNoNeighbour() {
    var before = insert(single, 1);
    var failing =
        single.atomically(single.sql(INSERT, 2), single.sql("select 1 / 0"), single.sql(INSERT, 3));
    var after = insert(single, 4);
    assertThat(failsCleanly(failing, "22012").getSqlString()).isEqualTo("select 1 / 0");
    await(allOf(before, after));
    assertThat(observer.stored()).containsExactlyInAnyOrder(1, 4);
  }

  @Test
  void aQueryThatCannotBeSentUndoesThoseBeforeIt() {
    failsCleanly(db.atomically(db.sql(INSERT, 1), db.sql(INSERT, new Object())), "22000");
    failsCleanly(db.atomically(db.sql(INSERT, 1), db.sql(INSERT, "\uD800")), "22000");
    failsCleanly(db.atomically(db.sql(INSERT, 1), db.sql(INSERT)), "07001");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aQueryThatNeedsTheServersTypesStaysInTheSameTransaction() {
    record Box(int n) {}
    observer.run("create type box_of as (n int)");
    Query boxed = db.sql("insert into t select ($1::box_of).n", new Box(1));
    failsCleanly(db.atomically(db.sql(INSERT, 1), boxed), "23505");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void anErrorAtCommitFailsIt() {
    observer.run("create table late (n int unique deferrable initially deferred)");
    Query late = db.sql("insert into late values (1)");
    failsCleanly(db.atomically(late, late, db.sql(INSERT, 1)), "23505");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void noQueriesYieldNoCounts() {
    assertThat(await(db.atomically())).isEmpty();
  }

  @Test
  void inATransactionItIsPartOfThatTransaction() {
    var transaction =
        db.transaction(tx -> tx.atomically(tx.sql(INSERT, 1)).thenCompose(n -> insert(tx, 1)));
    failsCleanly(transaction, "23505");
    assertThat(observer.stored()).isEmpty();
  }
}
