package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.settle;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Query;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Streams on the one connection of a transaction or a session. */
class PinnedStreamTest extends Fixture {
  @Test
  void aTransactionRunsStatementsWhileItReads() {
    single.transactionBlocking(
        tx -> {
          try (Stream<Integer> rows =
              tx.sql("select generate_series(1, 50000)").stream(int.class)) {
            rows.filter(n -> n % 10_000 == 0).forEach(n -> await(insert(tx, n)));
          }
          return null;
        });
    assertThat(observer.stored()).containsExactly(10_000, 20_000, 30_000, 40_000, 50_000);
  }

  @Test
  void twoStreamsOfOneStatementAreReadSideBySide() {
    single.transactionBlocking(
        tx -> {
          String sql = "select generate_series($1::int, $1 + 19999)";
          Iterator<Integer> low = tx.sql(sql, 0).stream(int.class).iterator();
          Iterator<Integer> high = tx.sql(sql, 7).stream(int.class).iterator();
          for (int n = 0; n < 20_000; n++) {
            assertThat(List.of(low.next(), high.next())).isEqualTo(List.of(n, n + 7));
          }
          return assertThat(low.hasNext() || high.hasNext()).isFalse();
        });
  }

  @Test
  void aPublisherWithoutDemandDoesNotHoldUpItsTransaction() {
    single.transactionBlocking(
        tx -> {
          var recorder = Recorder.subscribe(tx.sql(ENDLESS).publish(int.class), 1).awaitItems(1);
          await(insert(tx, 1));
          recorder.cancel();
          return await(insert(tx, 2));
        });
    assertThat(observer.stored()).containsExactly(1, 2);
  }

  @Test
  void closingAStreamEarlyFreesItsPortalAndKeepsTheTransaction() {
    single.transactionBlocking(
        tx -> {
          insert(tx, 1);
          try (Stream<Integer> rows = tx.sql(ENDLESS).stream(int.class)) {
            assertThat(rows.findFirst()).contains(1);
          }
          Query portals = tx.sql("select from pg_cursors where statement = $1", ENDLESS);
          eventually(() -> assertThat(await(portals.count())).isZero());
          return null;
        });
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void aStreamThatOutlivesItsTransactionFailsInsteadOfEndingEarly() {
    Iterator<Integer> escaped =
        single.transactionBlocking(
            tx -> {
              Iterator<Integer> rows = tx.sql(ENDLESS).stream(int.class).iterator();
              rows.next();
              return rows;
            });
    throwsState("25000", () -> escaped.forEachRemaining(n -> {}));
  }

  @Test
  void aFailedStatementEndsTheTransactionsStream() {
    throwsState(
        "22012",
        () ->
            single.transactionBlocking(
                tx -> {
                  Iterator<Integer> rows = tx.sql(ENDLESS).stream(int.class).iterator();
                  rows.next();
                  settle(tx.sql("select 1 / 0").count());
                  rows.forEachRemaining(n -> {});
                  return null;
                }));
  }

  @Test
  void aStreamSurvivesSavepointsThatRollBackWhileItIsRead() {
    single.transactionBlocking(
        tx -> {
          tx.sql("select generate_series(1, 20000)").stream(int.class)
              .filter(n -> n % 2000 == 0)
              .forEach(n -> settle(tx.transaction(inner -> insert(inner, n % 4000))));
          return null;
        });
    assertThat(observer.stored()).containsExactly(2000, 0);
  }

  @Test
  void aCopyFedByAStreamOfItsOwnTransactionDoesNotHang() {
    record Line(int n) {}
    var copied =
        single.transaction(
            tx -> {
              Stream<Line> rows =
                  tx.sql("select generate_series(1, 50000) as n").stream(Line.class);
              return tx.copyIn("t", Line.class, rows);
            });
    // COPY has the connection to itself, so a refusal is right too; a hang or a part is not.
    long expected = settle(copied) == null ? 50_000 : 0;
    assertThat(observer.run("select count(*) from t")).containsExactly(expected);
  }

  @Test
  void aSessionRefusesAStatementWhileItsStreamIsRead() {
    single.sessionBlocking(
        session -> {
          try (Stream<Integer> rows = session.sql(ENDLESS).stream(int.class)) {
            rows.iterator().next();
            assertThat(failsCleanly(insert(session, 1), "55000"))
                .hasMessageContaining("transaction");
          }
          return await(insert(session, 2));
        });
    assertThat(observer.stored()).containsExactly(2);
  }

  @Test
  void aStreamLeftOpenDoesNotKeepItsSessionsConnection() {
    single.sessionBlocking(session -> session.sql(ENDLESS).stream(int.class).iterator().next());
    assertThat(await(insert(single, 1))).isOne();
  }

  @Test
  void aStreamOfANewTypeOutlastsItsStatementInTheCache() {
    record Box(int n) {}
    record Boxed(Box box) {}
    single.transactionBlocking(
        tx -> {
          tx.script("create type box_of as (n int)");
          long sum =
              tx.sql("select row(n)::box_of as box from generate_series(1, 1000) n").stream(
                      Boxed.class)
                  .mapToLong(row -> tx.sql("select " + row.box().n()).one(long.class).join())
                  .sum();
          return assertThat(sum).isEqualTo(500_500);
        });
  }
}
