package dev.penstock.contract;

import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.INSERT;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Stages.assertSkipped;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.submit;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static jdk.incubator.sql2.AdbaSessionProperty.COMMIT_ON_CLOSE;
import static jdk.incubator.sql2.AdbaType.INTEGER;
import static jdk.incubator.sql2.TransactionOutcome.COMMIT;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.TransactionCompletion;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Over a slow link, members leave before earlier outcomes are known. That must change nothing. */
class PipelinedTransactionTest extends Fixture {
  private Session distant;
  private TransactionCompletion transaction;

  @BeforeEach
  void openTransaction() {
    distant = attached(builder(relay(ofMillis(30)).port()).sessionProperty(COMMIT_ON_CLOSE, true));
    transaction = distant.transactionCompletion();
  }

  @Test
  void closeCommitsBehindATimedStatementThatIsNoQuery() {
    distant.operation("do 'begin insert into t values (1); end'").timeout(ofMinutes(1)).submit();
    await(distant.closeOperation());
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void syntaxErrorBehindAFailureIsASkip() {
    await(execute(distant, "savepoint s"));
    var failed = execute(distant, DIVIDE_BY_ZERO);
    assertThat(assertSkipped(execute(distant, "selec"))).hasCauseReference(failure(failed));
  }

  @Test
  void syntaxErrorBehindABadBatchIsASkip() {
    await(execute(distant, "savepoint s"));
    var batch = badBatch();
    assertSkipped(execute(distant, "selec"));
    assertThat(failure(batch)).isInstanceOf(ClassCastException.class);
  }

  @Test
  void badBatchBehindAFailureIsSkippedAndDoomsNothing() {
    await(execute(distant, "savepoint s"));
    execute(distant, DIVIDE_BY_ZERO);
    assertSkipped(badBatch());
    assertSavepointSavesIt();
  }

  @Test
  void failedConditionBehindAFailureDoomsNothing() {
    execute(distant, "savepoint s");
    execute(distant, DIVIDE_BY_ZERO);
    try (var group = distant.operationGroup()) {
      group.conditional(failedFuture(new ArithmeticException())).submit();
    }
    assertSavepointSavesIt();
  }

  @Test
  void badParameterUnderAFalseConditionIsSkipped() {
    var condition = new CompletableFuture<Boolean>();
    try (var group = distant.operationGroup().conditional(condition)) {
      group.submit();
      var bad = submit(group.rowCountOperation(INSERT).set("$1", 1.5, INTEGER));
      distant.localOperation().submit().cancel().toCompletableFuture().join(); // all has arrived
      condition.complete(false);
      assertSkipped(bad);
    }
  }

  @Test
  void membersBehindTheEndInASkippedGroupDoNotRun() {
    execute(distant, DIVIDE_BY_ZERO);
    try (var group = distant.operationGroup().independent()) {
      group.submit();
      group.commitMaybeRollback(transaction);
      assertSkipped(insert(group, 1));
    }
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void cancelledEndDoesNotDoomTheNextTransaction() {
    var value = new CompletableFuture<Integer>();
    insert(distant, value);
    assertThat(await(distant.endTransactionOperation(transaction).submit().cancel())).isTrue();
    distant.localOperation().onExecution(() -> Integer.parseInt("x")).submit();
    await(CompletableFuture.runAsync(() -> value.complete(1)));

    var next = distant.transactionCompletion();
    insert(distant, 2);
    assertThat(await(distant.commitMaybeRollback(next))).isEqualTo(COMMIT);
    assertThat(observer.stored()).containsExactly(2);
  }

  private CompletableFuture<Object> badBatch() {
    return submit(distant.arrayRowCountOperation(INSERT).set("$1", List.of(1, 1.5), INTEGER));
  }

  private void assertSavepointSavesIt() {
    distant.catchErrors();
    execute(distant, "rollback to savepoint s");
    insert(distant, 7);
    assertThat(await(distant.commitMaybeRollback(transaction))).isEqualTo(COMMIT);
    assertThat(observer.stored()).containsExactly(7);
  }
}
