package dev.penstock.contract;

import static dev.penstock.config.PenstockSessionProperty.SKIP_AFTER_FAILURE;
import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.INSERT;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.inserting;
import static dev.penstock.contract.Queries.query;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.assertSkipped;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.stage;
import static dev.penstock.contract.Stages.submit;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static jdk.incubator.sql2.AdbaType.INTEGER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collector;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.incubator.sql2.Result.RowColumn;
import jdk.incubator.sql2.Result.RowCount;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OperationTest extends Fixture {
  @Test
  void sqlIsSentAsWritten() {
    String sql = "select current_query(), '?' || $$ $2 ; $$, '{\"a\":1}'::jsonb ? $1 -- :x {fn é}";
    assertThat(await(value(session, sql, "a"))).isEqualTo(sql);
  }

  @Test
  void twoStatementsInOneOperationAreRefused() {
    assertFails(execute(session, "insert into t values (1); select 2"), "42601");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void nothingRunsBeforeItIsSubmittedAndThenInThatOrder() {
    var madeFirst = inserting(session, 1);
    inserting(session, 2);
    insert(session, 3);
    await(madeFirst);
    assertThat(observer.stored()).containsExactly(3, 1);
  }

  @Test
  void submittedOperationCannotBeChangedOrSubmittedAgain() {
    var rows = session.<List<RowColumn>>rowOperation("select 1");
    var count = session.rowCountOperation("select 1");
    rows.submit();
    count.submit();
    assertEachThrows(
        IllegalStateException.class,
        rows::submit,
        () -> rows.set("$1", 1),
        () -> rows.collect(toList()),
        () -> rows.fetchSize(1),
        () -> rows.timeout(ofSeconds(1)),
        () -> rows.onError(error -> {}),
        () -> count.apply(RowCount::getCount),
        count::returning);
  }

  @Test
  void settingsCannotBeRepeated() {
    var count = session.rowCountOperation("");
    count.returning();
    var result = new CompletableFuture<>();
    assertEachThrows(
        IllegalStateException.class,
        () -> session.operation("").onError(error -> {}).onError(error -> {}),
        () -> session.operation("").timeout(ofSeconds(1)).timeout(ofSeconds(1)),
        () -> query(session, "").collect(toList()),
        () -> query(session, "").fetchSize(1).fetchSize(1),
        () -> session.rowCountOperation("").apply(c -> c).apply(c -> c),
        () -> session.outOperation("").apply(c -> c).apply(c -> c),
        count::returning,
        () ->
            session
                .rowPublisherOperation("")
                .subscribe(new Probe(0), result)
                .subscribe(new Probe(0), result),
        () -> session.localOperation().onExecution(() -> 1).onExecution(() -> 1),
        () -> session.multiOperation("").onRows((n, child) -> {}).onRows((n, child) -> {}),
        () -> session.multiOperation("").onCount((n, child) -> {}).onCount((n, child) -> {}));
  }

  @Test
  void operationsRunAndCompleteInSubmissionOrder() {
    holdAtGate(session);
    var completed = new CopyOnWriteArrayList<Integer>();
    List<Integer> order = IntStream.range(0, 300).boxed().toList();
    for (int n : order) {
      // Some fail on the server and some on the client. Neither may overtake the others.
      var operation =
          switch (n % 3) {
            case 0 -> inserting(session, n);
            case 1 -> session.operation(DIVIDE_BY_ZERO);
            default -> session.rowCountOperation(INSERT).set("$1", 1.5, INTEGER);
          };
      submit(operation).whenComplete((result, error) -> completed.add(n));
    }
    observer.openGate();
    assertUsable(session);
    assertThat(completed).isEqualTo(order);
    assertThat(observer.stored()).isEqualTo(order.stream().filter(n -> n % 3 == 0).toList());
  }

  @Test
  void commitIsVisibleElsewhereWhenTheStageCompletes() {
    var seenAtCompletion = insert(session, 1).thenApply(count -> observer.stored());
    assertThat(await(seenAtCompletion)).containsExactly(1);
  }

  @Test
  void deferredConstraintFailsTheOperation() {
    observer.run("create table late (n int unique deferrable initially deferred)");
    assertFails(value(session, "insert into late values (1), (1) returning n"), "23505");
    assertUsable(session);
  }

  @Test
  void errorHandlerHearsAFailureOrSkipOnceBeforeTheStage() {
    Session dependent = sessionWith(SKIP_AFTER_FAILURE, true);
    var heard = new CopyOnWriteArrayList<>();
    holdAtGate(dependent);
    var failed = submit(dependent.operation(DIVIDE_BY_ZERO).onError(heard::add));
    failed.whenComplete((result, error) -> heard.add("failed"));
    var skipped = submit(dependent.operation("select 1").onError(heard::add));
    skipped.whenComplete((result, error) -> heard.add("skipped"));
    observer.openGate();
    await(dependent.closeOperation());
    assertThat(heard).containsExactly(failure(failed), "failed", assertSkipped(skipped), "skipped");
  }

  @Test
  void completingOrCancellingTheStageLeavesTheOperationAlone() {
    holdAtGate(session);
    var cancelled = inserting(session, 1).submit();
    assertThat(cancelled.getCompletionStage()).isSameAs(cancelled.getCompletionStage());
    stage(cancelled).cancel(true);
    insert(session, 2).complete(null);
    insert(session, 3).completeExceptionally(new ArithmeticException());
    observer.openGate();
    assertUsable(session);
    assertThat(observer.stored()).containsExactly(1, 2, 3);
  }

  @Test
  void plainOperationDiscardsRows() {
    assertThat(await(execute(session, "select generate_series(1, 1000)"))).isNull();
  }

  @Test
  void countIsOfRowsChangedOrSelected() {
    assertThat(
            Stream.of(
                    "insert into t select generate_series(1, 5)",
                    "update t set n = -n where n > 3",
                    "delete from t where n = 1 returning n",
                    "select * from t",
                    "create table copied as select * from t",
                    "drop table copied",
                    "")
                .map(sql -> await(session.<RowCount>rowCountOperation(sql)).getCount()))
        .containsExactly(5L, 2L, 1L, 4L, 4L, 0L, 0L);
    assertThat(await(session.rowCountOperation("table t").apply(c -> c.getCount() + " rows")))
        .isEqualTo("4 rows");
  }

  @Test
  void collectorGetsRowsInOrderAndFinishesEvenWithNone() {
    Collector<RowColumn, ?, String> list =
        mapping(r -> r.get(String.class), joining(",", "[", "]"));
    String series = "select generate_series(1, $1)";
    assertThat(await(session.rowOperation(series).set("$1", 5).fetchSize(2).collect(list)))
        .isEqualTo("[1,2,3,4,5]");
    assertThat(await(session.rowOperation(series).set("$1", 0).collect(list))).isEqualTo("[]");
    assertThat(await(session.rowOperation("set work_mem = 999").collect(list))).isEqualTo("[]");
    assertThat(await(session.rowOperation(series).set("$1", 5))).isNull();
    assertThatIllegalArgumentException().isThrownBy(() -> session.rowOperation("").fetchSize(0));
  }

  @Test
  void supplierAndAccumulatorYieldTheContainer() {
    var container = new StringBuilder();
    var operation =
        session
            .<StringBuilder>rowOperation("values ('a'), ('b')")
            .collect(() -> container, (text, row) -> text.append(row.get(String.class)));
    assertThat(await(operation)).isSameAs(container).hasToString("ab");
  }

  @Test
  void returningPicksColumnsOfTheStatementsOwnClause() {
    assertThat(returned()).containsExactly("n", "arrival", "twice");
    assertThat(returned("twice", "n")).containsExactly("twice", "n");
  }

  @Test
  void returningMustBeSubmittedBeforeItsParent() {
    var parent = session.rowCountOperation("insert into t values (1) returning n");
    var keys = parent.returning("n");
    assertThatIllegalStateException().isThrownBy(parent::submit);
    var returned = submit(keys.collect(counting()));
    await(parent);
    assertThat(await(returned)).isEqualTo(1L);
  }

  @Test
  void returningEndsWithItsFailedParent() {
    var parent = session.rowCountOperation("insert into t values (1), (1) returning n");
    var returned = submit(parent.returning());
    assertFails(submit(parent), "23505");
    assertThat(failure(returned)).isInstanceOf(SqlException.class);
  }

  @Test
  void noticesNotificationsAndSettingChangesDisturbNothing() {
    observer.run(
        """
        create function noisy(n int) returns int language plpgsql
        as $$ begin raise warning 'row %', n; return n; end $$""");
    await(execute(session, "listen news"));
    observer.run("notify news, 'while idle'");
    var noise =
        Stream.of(
                "notify news",
                "set timezone = 'Asia/Tokyo'",
                "set client_encoding = 'utf8'",
                "",
                "-- nothing")
            .map(sql -> execute(session, sql))
            .toList();
    assertThat(await(query(session, "select noisy(generate_series(1, 3))")).size()).isEqualTo(3);
    assertThat(noise).allSatisfy(stage -> assertThat(stage).isCompletedWithValue(null));
  }

  @Test
  void changingTheClientEncodingClosesTheConnection() {
    execute(session, "set client_encoding = 'LATIN1'");
    assertThat(failure(value(session, "select 'é'"))).hasStackTraceContaining("client_encoding");
    awaitClosed(session);
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy (select generate_series(1, 9999)) to stdout", "copy t from stdin"})
  void copyThroughTheClientFailsAndTheSessionCarriesOn(String copy) {
    assertThat(failure(execute(session, copy)))
        .isInstanceOf(SqlException.class)
        .message()
        .containsIgnoringCase("copy");
    assertUsable(session);
  }

  @Test
  void copyThatFailsBeforeReadingLeavesTheSessionInStep() {
    observer.run("create view v as select 1 as n");
    assertThat(failure(execute(session, "copy v from stdin"))).isInstanceOf(SqlException.class);
    assertUsable(session);
    assertThat(await(value(session, "select 2"))).isEqualTo(2);
  }

  /** The server hangs up on work that is sent behind it; work that is held back runs as usual. */
  @ParameterizedTest
  @ValueSource(strings = {"copy t from stdin", "; /* disguised */ copy t from stdin"})
  void workBehindCopyInReportsItsTrueOutcome(String sql) {
    holdAtGate(session);
    var copy = execute(session, sql);
    var behind = insert(session, 1);
    assertUsable(dataSource.getSession());
    observer.openGate();
    assertThat(failure(copy)).isInstanceOf(SqlException.class);
    if (Stages.settle(behind) == null) {
      assertThat(observer.stored()).containsExactly(1);
      assertUsable(session);
    } else {
      assertThat(observer.stored()).isEmpty();
      awaitClosed(session);
    }
  }

  private List<String> returned(String... keys) {
    var parent = session.rowCountOperation("insert into t values (null) returning *, 2 as twice");
    var labels = new ArrayList<String>();
    var child =
        submit(
            parent
                .returning(keys)
                .collect(() -> labels, (all, row) -> row.forEach(c -> all.add(c.identifier()))));
    assertThat(await(parent.apply(RowCount::getCount))).isEqualTo(1L);
    await(child);
    return labels;
  }
}
