package dev.penstock.everyday;

import static dev.penstock.config.PenstockDataSourceProperty.NETWORK_THREADS;
import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.failure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.Row;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StreamTest extends Fixture {
  private static final String LATE_FAILURE = "select 1 / (9000 - generate_series(1, 9000))";

  @Test
  void aStreamReadToItsEndFreesItsConnectionWithoutAClose() {
    Stream<Long> rows = single.sql("select generate_series(1, 100000)").stream(long.class);
    assertThat(rows.mapToLong(n -> n).sum()).isEqualTo(5_000_050_000L);
    assertThat(await(insert(single, 1))).isOne();
  }

  @Test
  void aStreamCarriesNullsButAPublisherCannot() {
    Query query = db.sql("values (1), (null)");
    assertThat(query.stream(Integer.class).toList()).containsExactly(1, null);
    assertThat(query.stream(row -> row.get(0)).toList()).containsExactly(1, null);
    fails(Recorder.all(query.publish(Integer.class)), "22000");
    assertThat(failure(Recorder.all(query.publish(row -> null)))).isNotNull();
  }

  @Test
  void aLateErrorComesAfterTheRowsBeforeIt() {
    var seen = new AtomicInteger();
    throwsState(
        "22012", () -> db.sql(LATE_FAILURE).stream(int.class).forEach(n -> seen.incrementAndGet()));
    assertThat(seen).hasValue(8999);
    var recorder = Recorder.subscribe(db.sql(LATE_FAILURE).publish(int.class), Long.MAX_VALUE);
    fails(recorder.end, "22012");
    assertThat(recorder.items).hasSize(8999);
  }

  @Test
  void withoutDemandTheServerWaitsAndOtherWorkDoesNot() {
    Database oneThread = open(builder().property(NETWORK_THREADS, 1));
    var recorder = Recorder.subscribe(oneThread.sql(ENDLESS).publish(int.class), 2).awaitItems(2);
    eventually(() -> assertThat(observer.backends("wait_event = 'ClientWrite'")).hasSize(1));
    await(insert(oneThread, 1));
    recorder.request(1);
    assertThat(recorder.awaitItems(3).items).containsExactly(1, 2, 3);
    recorder.cancel();
    awaitNoActiveStatement();
  }

  @Test
  void closingStopsTheQueryAndSparesTheNextStatement() {
    for (int round = 0; round < 10; round++) {
      try (Stream<Integer> rows = single.sql(ENDLESS).stream(int.class)) {
        assertThat(rows.limit(round).toList()).hasSize(round);
      }
      assertThat(await(single.sql("select pg_sleep(0.005)").count())).isOne();
    }
    awaitNoActiveStatement();
  }

  @Test
  void cancellingStopsAQueryThatHasSentNoRowYet() {
    observer.closeGate();
    var recorder = Recorder.subscribe(single.sql(WAIT_AT_GATE).publish(Row.class), 1);
    observer.awaitWaitingAtGate(1);
    recorder.cancel();
    observer.awaitWaitingAtGate(0);
    assertThat(await(insert(single, 1))).isOne();
  }

  @Test
  void cancellingBeforeThereIsAConnectionRunsNothing() {
    CompletableFuture<Void> holder = borrow(single);
    Recorder.subscribe(single.sql(INSERT + " returning n", 1).publish(int.class), 1).cancel();
    holder.complete(null);
    await(single.transaction(tx -> insert(tx, 2)));
    assertThat(observer.stored()).containsExactly(2);
  }

  @Test
  void aMapperOrSubscriberThatThrowsStopsTheQuery() {
    Query endless = single.sql(ENDLESS);
    Function<Row, Integer> mapper = row -> 1 / (5 - row.get(0, int.class));
    assertThatThrownBy(() -> endless.stream(mapper).toList())
        .isInstanceOf(ArithmeticException.class);
    assertThat(failure(Recorder.all(endless.publish(mapper))))
        .isInstanceOf(ArithmeticException.class);
    endless
        .publish(int.class)
        .subscribe(
            new Recorder<>(Long.MAX_VALUE) {
              @Override
              public void onNext(Integer n) {
                throw new IllegalStateException("subscriber");
              }
            });
    assertThat(await(single.<Long>transaction(tx -> insert(tx, 1)))).isOne();
  }

  @Test
  void eachSubscriberRunsTheQuery() {
    var next = db.sql("insert into t select count(*) from t returning n").publish(int.class);
    assertThat(await(Recorder.all(next))).containsExactly(0);
    assertThat(await(Recorder.all(next))).containsExactly(1);
  }

  @Test
  void anInterruptedReaderStopsWaiting() {
    observer.closeGate();
    try (Stream<Row> rows = single.sql(WAIT_AT_GATE).stream(Row.class)) {
      Thread.currentThread().interrupt();
      assertThatThrownBy(rows::toList).isInstanceOf(RuntimeException.class);
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(await(insert(single, 1))).isOne();
  }

  @Test
  void rowsOfATypeNotSeenBeforeAreStreamed() {
    record Box(int n) {}
    record Boxed(Box box) {}
    observer.run("create type box_of as (n int)");
    Query boxes = single.sql("select row(n)::box_of as box from generate_series(1, 50000) n");
    assertThat(boxes.stream(Boxed.class).mapToLong(row -> row.box().n()).sum())
        .isEqualTo(1_250_025_000L);
  }
}
