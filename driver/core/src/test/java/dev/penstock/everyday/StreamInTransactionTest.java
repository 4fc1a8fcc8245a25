package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A stream or publisher that owns its transaction. */
class StreamInTransactionTest extends Fixture {
  private static final String MANY = "select generate_series(1, 5000)";
  private static final String FAILING = "select 1 / (5000 - n) from generate_series(1, 5000) n";

  /** Stores 1, and then streams. */
  private Stream<Integer> stream(Tx options, String sql) {
    return single.streamInTransaction(
        options,
        tx -> {
          insert(tx, 1);
          return tx.sql(sql).stream(int.class);
        });
  }

  private Flow.Publisher<Integer> publisher(Tx options, String sql) {
    return single.publishInTransaction(
        options,
        tx -> {
          insert(tx, 1);
          return tx.sql(sql).publish(int.class);
        });
  }

  private void assertRolledBack() {
    pid(single);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aSnapshotOutlivesTheMethodThatMadeIt() {
    observer.run("insert into t values (1), (2)");
    Stream<Long> counts =
        single.streamInTransaction(
            Tx.repeatableRead(),
            tx -> tx.sql("table t").stream(row -> 0).map(row -> tx.sql("table t").count().join()));
    Iterator<Long> each = counts.iterator();
    assertThat(each.next()).isEqualTo(2);

    observer.run("insert into t values (3)");

    assertThat(each).toIterable().containsExactly(2L);
    pid(single);
  }

  @Test
  void aStreamHasCommittedWhenItEnds() {
    assertThat(stream(Tx.defaults(), MANY).toList()).hasSize(5000);
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void aStreamThatIsClosedEarlyRollsBack() {
    try (Stream<Integer> rows = stream(Tx.defaults(), MANY)) {
      assertThat(rows.findFirst()).contains(1);
    }
    assertRolledBack();
    stream(Tx.defaults(), MANY).close();
    assertRolledBack();
  }

  @Test
  void aStreamThatFailsRollsBack() {
    throwsState("22012", () -> stream(Tx.defaults(), FAILING).toList());
    assertRolledBack();
  }

  @Test
  void aBodyThatThrowsRollsBack() {
    var mistake = new IllegalStateException();
    Consumer<SqlClient> failing =
        tx -> {
          insert(tx, 1);
          throw mistake;
        };

    assertThatThrownBy(
            () ->
                single.streamInTransaction(
                    Tx.defaults(),
                    tx -> {
                      failing.accept(tx);
                      return Stream.empty();
                    }))
        .isSameAs(mistake);
    assertThat(
            failure(
                Recorder.all(
                    single.publishInTransaction(
                        Tx.defaults(),
                        tx -> {
                          failing.accept(tx);
                          return tx.sql(MANY).publish(int.class);
                        }))))
        .isSameAs(mistake);
    assertRolledBack();
  }

  @Test
  void aFailedCommitIsTheLastThingThatTheReaderHears() {
    observer.run("create table late (n int unique deferrable initially deferred)");
    String sql = "insert into late values (1), (1) returning n";

    throwsState("23505", () -> stream(Tx.defaults(), sql).toList());
    var reader = Recorder.subscribe(publisher(Tx.defaults(), sql), 10);

    failsCleanly(reader.end, "23505");
    assertThat(reader.items).containsExactly(1, 1);
    assertRolledBack();
  }

  @Test
  void aTimeoutFreesTheConnectionFromAReaderWhoHasStopped() {
    Tx brief = Tx.defaults().timeout(ofMillis(500));
    pid(single);
    try (Stream<Integer> rows = stream(brief, MANY)) {
      assertRolledBack();
      throwsState("57014", rows::toList);
    }

    fails(Recorder.subscribe(publisher(brief, MANY), 1).end, "57014");
    assertRolledBack();
  }

  @Test
  void aPublisherRunsForEachSubscriberAtItsPaceAndCommitsBeforeItCompletes() {
    Flow.Publisher<Integer> rows = publisher(Tx.defaults(), MANY);
    assertThat(single.stats().used()).isZero();

    var reader = Recorder.subscribe(rows, 2).awaitItems(2);
    assertThat(observer.stored()).isEmpty();
    assertThat(reader.items).containsExactly(1, 2);
    reader.request(4998);

    assertThat(await(reader.end)).isEqualTo(IntStream.rangeClosed(1, 5000).boxed().toList());
    assertThat(observer.stored()).containsExactly(1);
    fails(Recorder.all(rows), "23505");
  }

  @Test
  void aPublisherThatIsCancelledOrFailsRollsBack() {
    Recorder.subscribe(publisher(Tx.defaults(), MANY), 1).awaitItems(1).cancel();
    assertRolledBack();

    fails(Recorder.all(publisher(Tx.defaults(), FAILING)), "22012");
    assertRolledBack();
  }

  @Test
  void aPublisherThatIsCancelledWhileItWaitsNeverRuns() {
    CompletableFuture<Void> holder = borrow(single);

    Recorder.subscribe(publisher(Tx.defaults(), MANY), 1).cancel();

    assertThat(single.stats().waiting()).isZero();
    holder.complete(null);
    assertRolledBack();
  }

  @Test
  void rowsThatWereSeenAreNeverSentAgain() {
    observer.run(
        "create function conflict() returns int language plpgsql as 'begin raise serialization_failure; end'");
    String sql =
        "select case n when 5000 then conflict() else n end from generate_series(1, 5000) n";

    var reader = Recorder.subscribe(publisher(Tx.serializable().attempts(3), sql), Long.MAX_VALUE);

    fails(reader.end, "40001");
    assertThat(reader.items).isNotEmpty().doesNotHaveDuplicates();
  }

  @Test
  void closingTheDatabaseDoesNotWaitForAReaderWhoHasStopped() {
    var reader = Recorder.subscribe(publisher(Tx.defaults(), MANY), 1).awaitItems(1);
    Database other = open(builder());
    Stream<Integer> rows =
        other.streamInTransaction(Tx.defaults(), tx -> tx.sql(MANY).stream(int.class));

    var closing = CompletableFuture.runAsync(other::close);
    single.close();
    await(closing);

    fails(reader.end, "08003");
    throwsState("08003", rows::toList);
    assertThat(observer.stored()).isEmpty();
    single = open(builder().maxConnections(1));
  }
}
