package dev.penstock.everyday;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Stages.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import dev.penstock.error.PenstockException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** The thread of a blocking body runs its connection's loop while it waits. */
class StandInTest extends Fixture {
  private static final String ENDLESS = "select pg_sleep(600)";

  /** Runs statements until one's row is read on this thread. */
  private static void standIn(SqlClient tx) {
    while (tx.sql("select 1").one(row -> Thread.currentThread()).join() != Thread.currentThread()) {
      // The network thread steps aside once it has been asked and has nothing in flight.
    }
  }

  @Test
  void aWaitThatTheDriverCannotSeeStillGetsItsAnswer() {
    int sum =
        single.transactionBlocking(
            tx -> {
              standIn(tx);
              var one = tx.sql("select 1 from pg_sleep(0.02)").one(int.class);
              var two = tx.sql("select 2").one(int.class);
              CompletableFuture.allOf(one, two).join();
              return one.join() + two.join();
            });

    assertThat(sum).isEqualTo(3);
  }

  @Test
  void aTimeoutReachesIt() {
    Tx limited = Tx.defaults().timeout(Duration.ofSeconds(1));

    assertThatThrownBy(
            () ->
                single.transactionBlocking(
                    limited,
                    tx -> {
                      standIn(tx);
                      return tx.sql(ENDLESS).count().join();
                    }))
        .isInstanceOfSatisfying(
            PenstockException.class, e -> assertThat(e.getSqlState()).isEqualTo("57014"));
    assertThat(await(single.sql("select 1").one(int.class))).isEqualTo(1);
  }

  @Test
  void anInterruptReachesItAndIsKept() {
    Thread caller = Thread.currentThread();

    assertThatThrownBy(
            () ->
                single.transactionBlocking(
                    tx -> {
                      standIn(tx);
                      CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS)
                          .execute(caller::interrupt);
                      return tx.sql(ENDLESS).count().join();
                    }))
        .isInstanceOfSatisfying(
            PenstockException.class, e -> assertThat(e.getSqlState()).isEqualTo("57014"));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(await(single.sql("select 1").one(int.class))).isEqualTo(1);
  }

  @Test
  void aJoinInsideARowFunctionIsStillRefused() {
    assertThatThrownBy(
            () ->
                single.transactionBlocking(
                    tx -> {
                      standIn(tx);
                      return tx.sql("select 1")
                          .one(row -> tx.sql("select 2").count().join())
                          .join();
                    }))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("deadlock");
  }

  @Test
  void aLostConnectionEndsItsWait() {
    assertThatThrownBy(
            () ->
                single.transactionBlocking(
                    tx -> {
                      standIn(tx);
                      return tx.sql("select pg_terminate_backend(pg_backend_pid())").count().join();
                    }))
        .isInstanceOfSatisfying(
            PenstockException.class, e -> assertThat(e.getSqlState()).isEqualTo("57P01"));
    assertThat(await(single.sql("select 1").one(int.class))).isEqualTo(1);
  }

  @Test
  void answersAreReadWhileItOnlySends() {
    int sent =
        single.transactionBlocking(
            tx -> {
              standIn(tx);
              var first = tx.sql("select 1").count();
              int count = 1;
              for (; !first.isDone(); count++) {
                tx.sql("select 1").count();
              }
              return count;
            });

    assertThat(sent).isLessThan(100_000);
  }

  @Test
  void aStatementThatTimesOutUnsentEndsItsWait() {
    observer.closeGate();
    single.sessionBlocking(
        session -> {
          standIn(session);
          session.sql(WAIT_AT_GATE).timeout(Duration.ofMinutes(5)).count();
          var heldBack = session.sql("select 1").count().orTimeout(50, TimeUnit.MILLISECONDS);
          assertThatThrownBy(heldBack::join).hasCauseInstanceOf(TimeoutException.class);
          observer.openGate();
          return null;
        });
  }
}
