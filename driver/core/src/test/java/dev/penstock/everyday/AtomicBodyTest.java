package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;
import dev.penstock.error.PenstockException;
import dev.penstock.testkit.Relay;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code atomically(body)} is one round trip, and never commits half of what its body meant. */
class AtomicBodyTest extends Fixture {
  record Item(int n, int arrival) {}

  record Page(long stored, List<Item> items) {}

  @Test
  void typedResultsComeInOneRoundTrip() {
    Relay relay = relay(ofMillis(250));
    Database far = open(builder(relay).maxConnections(1));
    leaveAConnectionReady(far);
    long before = relay.roundTrips();

    var page =
        far.with("app.n", 7)
            .atomically(
                tx ->
                    tx.sql("insert into t values (current_setting('app.n')::int)")
                        .count()
                        .thenCombine(tx.sql("table t").list(Item.class), Page::new));

    assertThat(await(page)).isEqualTo(new Page(1, List.of(new Item(7, 1))));
    assertThat(relay.roundTrips() - before).isOne();
    assertThat(observer.stored()).containsExactly(7);
  }

  @Test
  void itsStageCompletesOnlyAfterTheCommit() {
    observer.run("create table late (n int unique deferrable initially deferred)");

    var atomic = db.atomically(tx -> tx.sql("insert into late values (1), (1)").count());

    failsCleanly(atomic, "23505");
  }

  @Test
  void aStatementThatFailsUndoesAllEvenIfTheBodyIgnoresIt() {
    var atomic =
        db.atomically(
            tx -> {
              var first = insert(tx, 1);
              tx.sql("select 1 / 0").count();
              return first;
            });

    failsCleanly(atomic, "22012");
    assertThat(observer.stored()).isEmpty();
  }

  static Stream<Function<SqlClient, CompletionStage<Long>>> bodiesThatWait() {
    return Stream.of(
        tx -> insert(tx, 1).thenCompose(n -> insert(tx, 2)),
        tx -> insert(tx, 1).thenComposeAsync(n -> insert(tx, 2)),
        tx -> insert(tx, 1).thenComposeAsync(n -> insert(tx, 2), Runnable::run),
        tx -> insert(tx, 1).thenApply(n -> n + 1).thenCompose(n -> insert(tx, 2)),
        tx -> insert(tx.with("app.n", 1), 1).thenCompose(n -> insert(tx, 2)),
        tx -> tx.batch(INSERT, List.of(1)).thenCompose(n -> insert(tx, 2)),
        tx -> tx.atomically(tx.sql(INSERT, 1)).thenCompose(n -> insert(tx, 2)),
        tx -> tx.<Long>transaction(in -> insert(in, 1)).thenCompose(n -> insert(tx, 2)),
        tx -> insert(tx, insert(tx, 1).join().intValue() + 1),
        tx -> completedFuture(tx.sql(INSERT + " returning n", 1).stream(int.class).count()),
        tx -> {
          var first = insert(tx, 1);
          catchThrowable(() -> first.thenCompose(n -> insert(tx, 2)));
          return first;
        });
  }

  @ParameterizedTest
  @MethodSource("bodiesThatWait")
  void waitingForAResultRollsBackAndPointsToTransaction(
      Function<SqlClient, CompletionStage<Long>> body) {
    Throwable onPool = failure(single.atomically(body));
    Throwable inSession = failure(single.session(session -> session.atomically(body)));

    assertThat(List.of(onPool, inSession))
        .allSatisfy(
            failure ->
                assertThat(failure)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("Use transaction()"));
    pid(single);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aBodyThatThrowsOrHasFailedCommitsNothing() {
    var mistake = new IllegalArgumentException();
    List<Function<SqlClient, CompletionStage<Long>>> ends =
        List.of(
            tx -> {
              throw mistake;
            },
            tx -> failedFuture(mistake));
    for (var end : ends) {
      var statement = new AtomicReference<CompletableFuture<Long>>();
      var atomic =
          single.atomically(
              tx -> {
                statement.set(insert(tx, 1));
                return end.apply(tx);
              });

      assertThat(failure(atomic)).isSameAs(mistake);
      failsCleanly(statement.get(), "57014");
    }
    assertThat(
            failure(
                single.atomically(
                    tx -> {
                      insert(tx, 1);
                      return null;
                    })))
        .hasMessageContaining("returned null");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aLateStatementSaysThatTheTransactionCommitted() {
    var awaited = db.atomically(tx -> allOf(insert(tx, 1)).thenCompose(none -> insert(tx, 2)));
    var ignored = db.atomically(tx -> insert(tx, 3).thenRun(() -> insert(tx, 4)));

    for (var atomic : List.of(awaited, ignored)) {
      PenstockException failure = fails(atomic, "25000");
      assertThat(failure).hasMessageContainingAll("The transaction committed", "Use transaction()");
      assertThat(failure.mayHaveRun()).isTrue();
    }
    assertThat(observer.stored()).containsExactlyInAnyOrder(1, 3);
  }

  @Test
  void aMappingFailureSaysThatTheTransactionCommitted() {
    String insert = INSERT + " returning 'text'";
    var mistake = new IllegalStateException();

    List<CompletableFuture<?>> atomics =
        List.of(
            db.atomically(tx -> tx.sql(insert, 1).one(Item.class)),
            db.atomically(
                tx ->
                    insert(tx, 2)
                        .thenCombine(tx.sql("select 1 where false").one(int.class), (a, b) -> a)),
            db.atomically(
                tx ->
                    tx.sql(insert, 3)
                        .one(
                            row -> {
                              throw mistake;
                            })));

    for (var atomic : atomics) {
      assertThat(failure(atomic))
          .hasMessageContaining("The transaction committed")
          .isInstanceOfSatisfying(
              PenstockException.class, e -> assertThat(e.mayHaveRun()).isTrue());
    }
    assertThat(failure(atomics.get(2))).hasCause(mistake);
    assertThat(observer.stored()).containsExactlyInAnyOrder(1, 2, 3);
  }

  @Test
  void itsResultMayBeComposedAndInATransactionItIsASavepoint() {
    await(db.atomically(tx -> insert(tx, 1)).thenCompose(n -> insert(db, 2)));

    await(
        db.transaction(
            tx ->
                tx.atomically(in -> insert(in, 3).thenCombine(insert(in, 1), Long::sum))
                    .exceptionallyCompose(duplicate -> insert(tx, 4))));

    assertThat(observer.stored()).containsExactly(1, 2, 4);
  }
}
