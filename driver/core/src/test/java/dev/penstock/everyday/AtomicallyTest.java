package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.allOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.testkit.Relay;
import org.junit.jupiter.api.Test;

class AtomicallyTest extends Fixture {
  @Test
  void itYieldsACountEachInOneRoundTrip() {
    Relay relay = relay(ofMillis(250));
    Database far = open(builder(relay));
    leaveAConnectionReady(far);
    long before = relay.roundTrips();
    var counts =
        far.atomically(
            far.sql("insert into t values ($1), ($2)", 1, 2),
            far.sql("delete from t where n = $1", 9),
            far.sql("update t set n = n * 10 where n = $1", 2),
            far.sql("table t"));
    assertThat(await(counts)).containsExactly(2L, 0L, 1L, 2L);
    assertThat(relay.roundTrips() - before).isOne();
    assertThat(observer.stored()).containsExactly(1, 20);
  }

  @Test
  void inASessionItTakesOneRoundTripToo() {
    Relay relay = relay(ofMillis(250));
    long roundTrips =
        open(builder(relay))
            .sessionBlocking(
                session -> {
                  long before = relay.roundTrips();
                  await(session.atomically(session.sql(INSERT, 1), session.sql(INSERT, 2)));
                  return relay.roundTrips() - before;
                });
    assertThat(roundTrips).isOne();
  }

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
