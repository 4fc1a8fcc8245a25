package dev.penstock.contract;

import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.assertSkipped;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.submit;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collector;
import jdk.incubator.sql2.Result.OutColumn;
import jdk.incubator.sql2.Result.RowColumn;
import jdk.incubator.sql2.Result.RowCount;
import jdk.incubator.sql2.SqlException;
import org.junit.jupiter.api.Test;

class MultiOperationTest extends Fixture {
  private static final String THREE_RESULTS =
      "insert into t values (1), (2); select n from t; delete from t where n = 1";
  private static final Collector<RowColumn, ?, String> TEXT =
      mapping(row -> row.get(String.class), joining());

  @Test
  void childrenTakeResultsInOrderAndSpareOnesAreSkipped() {
    var multi = session.multiOperation(THREE_RESULTS + "; select 7");
    var probe = new Probe(1);
    var children =
        List.of(
            submit(multi.rowCountOperation().apply(RowCount::getCount)),
            submit(multi.rowOperation().collect(TEXT)),
            submit(multi.rowCountOperation().apply(RowCount::getCount)),
            submit(multi.rowPublisherOperation().subscribe(probe, probe.end)));
    var spare = submit(multi.rowOperation());

    assertThat(await(multi)).isNull();
    assertThat(children).map(Stages::await).containsExactly(2L, "12", 1L, 1);
    probe.awaitSignals("subscribe", 7, "complete");
    assertSkipped(spare);
  }

  @Test
  void furtherResultsGoToTheHandlersAndAreDroppedUnlessSubmitted() {
    var results = new CopyOnWriteArrayList<CompletableFuture<String>>();
    var multi = session.multiOperation(THREE_RESULTS + "; select 'dropped'; table t limit 0");
    multi.rowCountOperation().submit();
    multi.onCount(
        (n, child) ->
            results.add(submit(child.apply(RowCount::getCount)).thenApply(c -> n + ":" + c)));
    multi.onRows(
        (n, child) -> {
          if (n != 3) {
            results.add(submit(child.collect(TEXT)).thenApply(rows -> n + ":" + rows));
          }
        });
    await(multi);
    assertThat(results).map(Stages::await).containsExactly("1:12", "2:1", "4:");
  }

  @Test
  void childOfTheWrongKindFailsTheParent() {
    var wantsRows = session.multiOperation(THREE_RESULTS);
    var wantsCount = session.multiOperation("select 1");
    var children =
        List.of(submit(wantsRows.rowOperation()), submit(wantsCount.rowCountOperation()));
    assertThat(List.of(failure(submit(wantsRows)), failure(submit(wantsCount))))
        .hasOnlyElementsOfType(IllegalStateException.class);
    children.forEach(Stages::failure);
    assertUsable(session);
  }

  @Test
  void parentAppliesItsProcessorToNoColumns() {
    assertThat(await(session.multiOperation("select 1; select 2").apply(OutColumn::index)))
        .isEqualTo(0);
  }

  @Test
  void errorUndoesAllAndFailsParentAndChildren() {
    var heard = new CopyOnWriteArrayList<>();
    var multi =
        session.multiOperation("insert into t values (1); " + DIVIDE_BY_ZERO + "; select 3");
    multi.onError((number, error) -> heard.addAll(List.of(number, error)));
    var children =
        List.of(
            submit(multi.rowCountOperation()),
            submit(multi.rowOperation()),
            submit(multi.rowOperation()));

    SqlException error = assertFails(submit(multi), "22012");
    assertThat(heard).containsExactly(1, error);
    assertThat(children).map(Stages::failure).hasOnlyElementsOfType(SqlException.class);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void onlyOneFormOfErrorHandlerIsTaken() {
    assertEachThrows(
        IllegalStateException.class,
        () -> session.multiOperation("").onError(error -> {}).onError((n, error) -> {}),
        () -> session.multiOperation("").onError((n, error) -> {}).onError(error -> {}));
  }

  @Test
  void withParametersThereIsOneStatement() {
    var multi = session.multiOperation("select $1").set("$1", 7);
    var rows = submit(multi.rowOperation().collect(TEXT));
    await(multi);
    assertThat(await(rows)).isEqualTo("7");
    assertFails(submit(session.multiOperation("select $1; select 2").set("$1", 7)), "42601");
  }

  @Test
  void multiOperationSharesAPipelineWithOthers() {
    holdAtGate(session);
    var failed = execute(session, DIVIDE_BY_ZERO);
    submit(session.multiOperation("insert into t values (1); insert into t values (2)"));
    var last = insert(session, 3);
    observer.openGate();
    await(last);
    assertFails(failed, "22012");
    assertThat(observer.stored()).containsExactly(1, 2, 3);
  }
}
