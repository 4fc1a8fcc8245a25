package dev.penstock.contract;

import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.INSERT;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.inserting;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.assertSkipped;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.submit;
import static java.time.Duration.ofMillis;
import static jdk.incubator.sql2.TransactionOutcome.COMMIT;
import static jdk.incubator.sql2.TransactionOutcome.ROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.error.PenstockException;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing of a transaction runs outside it, nothing else runs inside it, and no outcome lies. */
class TransactionBoundaryTest extends Fixture {
  private Session distant;

  @BeforeEach
  void connectOverASlowLink() {
    distant = attached(builder(relay(ofMillis(20)).port()));
  }

  @Test
  void beginRunsUnderAnyDateStyle() {
    await(execute(distant, "set datestyle = German"));
    await(insert(distant, 1));
    var transaction = distant.transactionCompletion();
    transaction.setRollbackOnly();
    var cached = insert(distant, 2);
    var uncached = execute(distant, "insert into t values (3)");
    assertThat(await(distant.commitMaybeRollback(transaction))).isEqualTo(ROLLBACK);
    await(cached);
    await(uncached);
    assertThat(observer.stored()).containsExactly(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"commit", "END", "rollback", "/* */ rollback to savepoint s"})
  void transactionControlBehindAFailureIsSkipped(String control) {
    var transaction = distant.transactionCompletion();
    insert(distant, 1);
    await(execute(distant, "savepoint s"));
    execute(distant, DIVIDE_BY_ZERO);
    var skipped = List.of(execute(distant, control), insert(distant, 2));
    assertThat(await(distant.commitMaybeRollback(transaction))).isEqualTo(ROLLBACK);
    skipped.forEach(Stages::assertSkipped);
    assertThat(observer.stored()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void sqlThatEndsTheTransactionFailsItsEnd(boolean script) {
    var transaction = distant.transactionCompletion();
    transaction.setRollbackOnly();
    insert(distant, 1);
    submit(script ? distant.multiOperation("select 1; commit") : distant.operation("commit"));
    var outside = insert(distant, 2);
    assertMayHaveRun(distant.commitMaybeRollback(transaction), "2D000");
    assertSkipped(outside);
    await(insert(distant, 3));
    assertThat(observer.stored()).containsExactly(1, 3);
  }

  @Test
  void autocommitWorkNeverFallsIntoATransactionWhoseEndIsHeldUp() {
    var transaction = distant.transactionCompletion();
    insert(distant, 1);
    try (var group = distant.operationGroup()) {
      transaction.setRollbackOnly();
      var outcome = group.commitMaybeRollback(transaction);
      assertSkipped(insert(distant, 2));
      group.submit();
      Stages.settle(outcome);
    }
    await(insert(distant, 3));
    assertThat(observer.stored()).containsExactly(3);
  }

  @Test
  void emptyBatchBehindAFailureIsSkipped() {
    distant.transactionCompletion();
    execute(distant, DIVIDE_BY_ZERO);
    assertSkipped(submit(distant.arrayRowCountOperation(INSERT).set("$1", List.of())));
  }

  @Test
  void failureAfterAnInnerCommitSaysThatItMayHaveRun() {
    String script = "insert into t values (1); commit; select 1 / 0";
    assertMayHaveRun(submit(distant.multiOperation(script)), "22012");
    String block = "do 'begin insert into t values (2); commit; perform 1 / 0; end'";
    assertMayHaveRun(execute(distant, block), "22012");
    assertThat(observer.stored()).containsExactly(1, 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"rollback and chain", "commit and chain", "commit; begin", "abort; begin"})
  void sqlThatSwapsTheTransactionForAnotherFailsItsEnd(String sql) {
    var transaction = distant.transactionCompletion();
    insert(distant, 1);
    submit(sql.contains(";") ? distant.multiOperation(sql) : distant.operation(sql));
    assertSkipped(insert(distant, 2));
    assertMayHaveRun(distant.commitMaybeRollback(transaction), "2D000");
    await(insert(distant, 3));
    assertThat(observer.stored()).isEqualTo(sql.startsWith("commit") ? List.of(1, 3) : List.of(3));
  }

  @Test
  void procedureThatCommitsIsRefusedInABatchAndSaysSoInAScript() {
    observer.run(
        "create procedure p(n int) language plpgsql as 'begin insert into t values (n); commit; perform 1 / n; end'");
    var batch = submit(distant.arrayRowCountOperation("call p($1)").set("$1", List.of(1, 0)));
    assertThat(((PenstockException) assertFails(batch, "2D000")).mayHaveRun()).isFalse();
    assertThat(observer.stored()).isEmpty();
    assertMayHaveRun(submit(distant.multiOperation("call p(0)")), "22012");
    assertThat(observer.stored()).containsExactly(0);
  }

  @Test
  void endWaitsForUserCodeInATransactionThatSqlBegan() {
    execute(distant, "begin");
    inserting(distant, 1)
        .apply(
            count -> {
              throw new ArithmeticException();
            })
        .submit();
    var transaction = distant.transactionCompletion();
    insert(distant, 2);
    assertThat(await(distant.commitMaybeRollback(transaction))).isEqualTo(ROLLBACK);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void failureInATransactionThatSqlEndedDoesNotDoomTheNext() {
    execute(distant, "begin");
    Stages.failure(submit(distant.rowCountOperation(INSERT).set("$1", new Object())));
    execute(distant, "rollback");
    var transaction = distant.transactionCompletion();
    insert(distant, 1);
    assertThat(await(distant.commitMaybeRollback(transaction))).isEqualTo(COMMIT);
  }

  @Test
  void groupsCollectorThatThrowsKeepsItsOwnEndFromCommitting() {
    var transaction = distant.transactionCompletion();
    try (var group = distant.<Object, Integer>operationGroup()) {
      group.collect(Collectors.summingInt(result -> Integer.parseInt("x"))).submit();
      insert(group, 1);
      assertThat(await(group.commitMaybeRollback(transaction))).isEqualTo(ROLLBACK);
    }
  }

  @Test
  void groupThatLosesItsConnectionHalfWayIsNotCalledSkipped() {
    Object pid = Queries.backendPid(session);
    try (var group = session.operationGroup()) {
      var whole = submit(group);
      await(insert(group, 1));
      observer.terminate(pid);
      assertMayHaveRun(whole, "57P01");
    }
  }

  @Test
  void commitOnCloseFailsIfTheConnectionWasLost() {
    Session committing = sessionWith(AdbaSessionProperty.COMMIT_ON_CLOSE, true);
    Object pid = Queries.backendPid(committing);
    committing.transactionCompletion();
    await(insert(committing, 1));
    observer.terminate(pid);
    awaitClosed(committing);
    assertFails(submit(committing.closeOperation()), "08006");
  }

  private static void assertMayHaveRun(CompletionStage<?> stage, String sqlState) {
    assertThat(((PenstockException) assertFails(stage, sqlState)).mayHaveRun()).isTrue();
  }
}
