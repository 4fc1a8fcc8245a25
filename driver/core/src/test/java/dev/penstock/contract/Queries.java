package dev.penstock.contract;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.submit;
import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collector;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.ParameterizedRowCountOperation;
import jdk.incubator.sql2.ParameterizedRowOperation;
import jdk.incubator.sql2.Result.RowColumn;
import jdk.incubator.sql2.Result.RowCount;
import jdk.incubator.sql2.Session;

/** Short forms of the operations that most tests submit. */
final class Queries {
  /** Fails with 22012. */
  static final String DIVIDE_BY_ZERO = "select 1 / 0";

  static final String INSERT = "insert into t values ($1)";

  private Queries() {}

  static CompletableFuture<Object> execute(OperationGroup<Object, ?> group, String sql) {
    return submit(group.operation(sql));
  }

  /** An unsubmitted operation that yields its rows. */
  static ParameterizedRowOperation<List<RowColumn>> query(
      OperationGroup<Object, ?> group, String sql, Object... parameters) {
    return bind(group.<List<RowColumn>>rowOperation(sql), parameters).collect(toList());
  }

  /** Waits for the only row of a query. */
  static RowColumn row(OperationGroup<Object, ?> group, String sql, Object... parameters) {
    return row(query(group, sql, parameters));
  }

  static RowColumn row(Operation<List<RowColumn>> query) {
    List<RowColumn> rows = await(query);
    assertThat(rows.size()).as("rows").isOne();
    return rows.get(0);
  }

  /** Submits a query that yields its first value, in the column's default class. */
  static CompletableFuture<Object> value(
      OperationGroup<Object, ?> group, String sql, Object... parameters) {
    Collector<RowColumn, ?, Object> first = collectingAndThen(toList(), rows -> rows.get(0).get());
    return submit(bind(group.rowOperation(sql), parameters).collect(first));
  }

  /** An unsubmitted insert into the fixture's table. It runs no user code. */
  static ParameterizedRowCountOperation<RowCount> inserting(
      OperationGroup<Object, ?> group, int n) {
    return group.<RowCount>rowCountOperation(INSERT).set("$1", n);
  }

  static CompletableFuture<RowCount> insert(OperationGroup<Object, ?> group, int n) {
    return submit(inserting(group, n));
  }

  /** Submits an insert that stays unsent until its value arrives. */
  static CompletableFuture<RowCount> insert(OperationGroup<Object, ?> group, CompletionStage<?> n) {
    return submit(group.<RowCount>rowCountOperation(INSERT).set("$1", n));
  }

  static Object backendPid(Session session) {
    return await(value(session, "select pg_backend_pid()"));
  }

  private static <T> ParameterizedRowOperation<T> bind(
      ParameterizedRowOperation<T> operation, Object... parameters) {
    for (int i = 0; i < parameters.length; i++) {
      operation.set("$" + (i + 1), parameters[i]);
    }
    return operation;
  }
}
