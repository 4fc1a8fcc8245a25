package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import dev.penstock.api.CopyTarget;
import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TransactionTest extends Fixture {
  record Stray(int noSuchField) {}

  private final RuntimeException thrown = new IllegalStateException("body");

  @Test
  void itCommitsBeforeItCompletesAndIsUnseenUntilThen() {
    String result =
        db.transactionBlocking(
            tx -> {
              await(insert(tx, 1));
              assertThat(await(tx.sql("table t").count())).isOne();
              assertThat(await(db.sql("table t").count())).isZero();
              return "done";
            });
    assertThat(result).isEqualTo("done");
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void statementsRunInTheOrderOfTheCallsAndAreAllWaitedFor() {
    await(
        db.transaction(
            tx -> {
              insert(tx, 1);
              tx.batch(INSERT, List.of(2, 3));
              tx.script("insert into t values (4)");
              tx.copyIn("copy t (n) from stdin", new ByteArrayInputStream("5\n".getBytes(UTF_8)));
              tx.atomically(tx.sql(INSERT, 6));
              tx.copyIn(
                  CopyTarget.of("t", "n"), Object[].class, List.<Object[]>of(new Object[] {7}));
              insert(tx, 8);
              return completedFuture(null);
            }));
    assertThat(observer.stored()).containsExactly(1, 2, 3, 4, 5, 6, 7, 8);
  }

  @Test
  void aStatementThatNeedsTheServersTypesKeepsItsPlace() {
    record Box(int n) {}
    observer.run("create type box_of as (n int)");
    await(
        db.transaction(
            tx -> {
              insert(tx, 1);
              tx.sql("insert into t select ($1::box_of).n", new Box(2)).count();
              return insert(tx, 3);
            }));
    assertThat(observer.stored()).containsExactly(1, 2, 3);
  }

  @Test
  void aBodyThatFailsRollsBackWithItsOwnException() {
    assertThat(failure(db.transaction(tx -> insert(tx, 1).thenCompose(n -> failedFuture(thrown)))))
        .isSameAs(thrown);
    assertThat(failure(db.transaction(this::insertAndThrow))).isSameAs(thrown);
    assertThatThrownBy(() -> db.transactionBlocking(this::insertAndThrow)).isSameAs(thrown);
    throwsState("22012", () -> db.transactionBlocking(tx -> tx.sql("select 1 / 0").count().join()));
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void anErrorOrANullStageFromTheBodyRollsBack() {
    var error = new StackOverflowError();
    Function<SqlClient, CompletableFuture<Long>> broken =
        tx -> {
          insert(tx, 1);
          throw error;
        };
    assertThat(failure(single.transaction(broken))).isSameAs(error);
    assertThatThrownBy(() -> single.transactionBlocking(broken)).isSameAs(error);
    assertThat(failure(single.transaction(tx -> insert(tx, 1) == null ? insert(tx, 2) : null)))
        .isInstanceOf(NullPointerException.class);
    assertThat(observer.stored()).isEmpty();
  }

  static Stream<Named<Function<SqlClient, CompletableFuture<?>>>> failingWork() {
    return Stream.of(
        named("server error", tx -> tx.sql("select 1 / 0").count()),
        named("unsendable argument", tx -> tx.sql("select $1::text", "\uD800").count()),
        named("argument unfit for its type", tx -> tx.sql("select $1::t", new Stray(1)).count()),
        named("missing argument", tx -> tx.sql(INSERT).count()),
        named("refused statement", tx -> tx.sql("commit").count()),
        named("batch", tx -> tx.batch("select $1::text", List.of("a", "\uD800"))),
        named("script", tx -> tx.script("select 1 / 0")),
        named("atomically", tx -> tx.atomically(tx.sql("select 1 / 0"))),
        named("copy", tx -> tx.copyIn("copy t from stdin", Path.of("absent.csv"))),
        named("row unfit for copy", tx -> tx.copyIn("t", Stray.class, List.of(new Stray(1)))),
        named("stream", tx -> Recorder.all(tx.sql("select 1 / 0").publish(int.class))));
  }

  @ParameterizedTest
  @MethodSource("failingWork")
  void failedWorkRollsBackEvenIfSwallowedOrNeverAwaited(
      Function<SqlClient, CompletableFuture<?>> work) {
    var seen = new CompletableFuture<Throwable>();
    var swallowed =
        single.transaction(
            tx ->
                insert(tx, 1).thenCompose(n -> work.apply(tx).handle((v, e) -> seen.complete(e))));
    assertThat(failure(swallowed)).hasSameClassAs(await(seen)).hasMessage(await(seen).getMessage());

    var unawaited =
        single.transaction(
            tx -> {
              insert(tx, 1);
              work.apply(tx);
              insert(tx, 2);
              return completedFuture("fine");
            });
    assertThat(failure(unawaited)).hasMessage(await(seen).getMessage());
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void theFirstErrorBeatsThoseThatFollowFromIt() {
    throwsState(
        "22012",
        () ->
            db.transactionBlocking(
                tx -> {
                  tx.sql("select 1 / 0").count();
                  return insert(tx, 1).join();
                }));
  }

  @Test
  void aResultThatDoesNotFitDoesNotDoomTheTransaction() {
    db.transactionBlocking(
        tx -> {
          fails(tx.sql("select n from t").one(int.class), "02000");
          fails(tx.sql("values (1), (2)").one(int.class), "21000");
          fails(tx.sql("select null::int").one(int.class), "22000");
          return insert(tx, 1).join();
        });
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void anErrorAtCommitFailsTheTransaction() {
    observer.run("create table late (n int unique deferrable initially deferred)");
    failsCleanly(db.transaction(tx -> tx.sql("insert into late values (1), (1)").count()), "23505");
  }

  @Test
  void theHandleAndItsQueriesAreDeadAfterwards() {
    SqlClient dead = single.transactionBlocking(tx -> tx);
    Query kept = single.transactionBlocking(tx -> tx.sql(INSERT + " returning n", 1));
    List.of(
            kept.count(),
            Recorder.all(kept.publish(int.class)),
            insert(dead, 1),
            dead.batch(INSERT, List.of(1)),
            dead.script("insert into t values (1)"),
            dead.atomically(dead.sql(INSERT, 1)),
            dead.transaction(inner -> insert(inner, 1)),
            dead.copyIn("copy t from stdin", InputStream.nullInputStream()),
            dead.copyOut("copy t to stdout", OutputStream.nullOutputStream()))
        .forEach(refused -> failsCleanly(refused, "25000"));
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void optionsReachTheServerAndEndWithTheTransaction() {
    assertThat(mode(Tx.serializable().readOnly().deferrable())).isEqualTo("serializable on on");
    assertThat(mode(Tx.repeatableRead())).isEqualTo("repeatable read off off");
    assertThat(mode(Tx.readCommitted().readOnly())).isEqualTo("read committed on off");
    assertThat(mode(Tx.defaults())).isEqualTo("read committed off off");
  }

  @Test
  void threadsMayShareTheHandle() {
    db.transactionBlocking(
        tx -> {
          IntStream.range(0, 1000).parallel().forEach(n -> insert(tx, n));
          return null;
        });
    assertThat(observer.run("select count(*) from t group by xmin::text")).containsExactly(1000L);
  }

  private CompletableFuture<Long> insertAndThrow(SqlClient tx) {
    insert(tx, 1);
    throw thrown;
  }

  private String mode(Tx options) {
    String sql =
        """
        select concat_ws(' ', current_setting('transaction_isolation'),
          current_setting('transaction_read_only'), current_setting('transaction_deferrable'))
        """;
    return await(single.transaction(options, tx -> tx.sql(sql).one(String.class)));
  }
}
