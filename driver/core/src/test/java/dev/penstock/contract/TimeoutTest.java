package dev.penstock.contract;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.inserting;
import static dev.penstock.contract.Queries.query;
import static dev.penstock.contract.Queries.row;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.assertSkipped;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.stage;
import static dev.penstock.contract.Stages.submit;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static jdk.incubator.sql2.AdbaSessionProperty.NETWORK_TIMEOUT;
import static jdk.incubator.sql2.TransactionOutcome.COMMIT;
import static jdk.incubator.sql2.TransactionOutcome.ROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.error.PenstockException;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.Session.Validation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeoutTest extends Fixture {
  private static final Duration SHORT = ofMillis(100);
  private static final Duration GRACE = ofSeconds(1);
  private static final String SETTING = "show statement_timeout";

  @Test
  void timeoutMustBePositive() {
    for (Duration bad : Arrays.asList(null, Duration.ZERO, ofMillis(-1))) {
      assertEachThrows(
          IllegalArgumentException.class,
          () -> session.operation("").timeout(bad),
          () -> session.operationGroup().timeout(bad));
    }
  }

  @Test
  void expiryStopsEveryKindOfStatementNeverEarlyAndSparesItsNeighbours() {
    observer.closeGate();
    for (Operation<?> operation :
        List.<Operation<?>>of(
            session.operation(WAIT_AT_GATE),
            query(session, WAIT_AT_GATE),
            session.rowCountOperation(WAIT_AT_GATE),
            session.rowPublisherOperation(WAIT_AT_GATE),
            session.outOperation(WAIT_AT_GATE),
            session.multiOperation("select 1; " + WAIT_AT_GATE),
            session
                .arrayRowCountOperation("select pg_advisory_xact_lock($1)")
                .set("$1", List.of(2, 1)))) {
      long start = System.nanoTime();
      var timed = submit(operation.timeout(SHORT));
      var behind = value(session, SETTING);
      assertFails(timed, "57014");
      assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(SHORT);
      assertThat(await(behind)).isEqualTo("0");
    }
  }

  @Test
  void batchsTimeoutCoversAllItsElements() {
    var batch = session.arrayRowCountOperation("insert into t select null from pg_sleep($1)");
    assertFails(submit(batch.set("$1", Collections.nCopies(10, 0.05)).timeout(SHORT)), "57014");
    assertUsable(session);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void multiOperationsTimeoutCoversAllItsStatements() {
    String script = "insert into t select null from pg_sleep(0.05);".repeat(10);
    assertFails(submit(session.multiOperation(script).timeout(SHORT)), "57014");
    assertUsable(session);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void extremeTimeoutsNeitherVanishNorOverflow() {
    observer.closeGate();
    assertFails(submit(query(session, WAIT_AT_GATE).timeout(Duration.ofNanos(1))), "57014");
    assertThat(row(query(session, "select 1").timeout(ofSeconds(Long.MAX_VALUE))).get(int.class))
        .isOne();
  }

  @Test
  void clockDoesNotRunInTheQueue() {
    execute(session, "select pg_sleep(2.1)");
    assertThat(await(inserting(session, 1).timeout(ofSeconds(1))).getCount()).isOne();
  }

  @Test
  void timedOperationsPipeline() {
    Relay relay = relay(ofMillis(250));
    Session distant = attached(builder(relay.port()));
    long before = relay.roundTrips();
    relay.silence(true);
    var inserts =
        IntStream.range(0, 20)
            .mapToObj(n -> submit(inserting(distant, n).timeout(ofSeconds(9))))
            .toList();
    relay.silence(false);
    inserts.forEach(Stages::await);
    assertThat(relay.roundTrips() - before).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void usersOwnSettingIsRestored(boolean inTransaction) {
    execute(session, "set statement_timeout = '77s'");
    if (inTransaction) {
      session.transactionCompletion();
    }
    for (var timed :
        List.<Operation<?>>of(query(session, "select 1"), session.operation("select 1"))) {
      var done = submit(timed.timeout(ofSeconds(5)));
      assertThat(await(value(session, SETTING))).isEqualTo("77s");
      await(done);
    }
    session.rollback();
    assertThat(await(value(session, SETTING))).isEqualTo("77s");
  }

  @Test
  void settingDoesNotLingerInATransactionBegunBySql() {
    execute(session, "begin");
    submit(inserting(session, 1).timeout(ofSeconds(5)));
    assertThat(await(value(session, SETTING))).isEqualTo("0");
  }

  @Test
  void timedStatementMayItselfBeginOrEndATransaction() {
    for (String sql :
        List.of("begin", "savepoint a", "rollback to a", "commit", "begin", "rollback")) {
      await(session.operation(sql).timeout(ofSeconds(5)));
      assertThat(await(value(session, SETTING))).as("after " + sql).isEqualTo("0");
    }
  }

  @Test
  void timedRollbackEndsAFailedTransaction() {
    execute(session, "begin");
    execute(session, DIVIDE_BY_ZERO);
    await(session.operation("rollback").timeout(ofSeconds(5)));
    assertThat(await(value(session, SETTING))).isEqualTo("0");
  }

  @Test
  void localSettingStaysLocalAcrossATimedStatement() {
    var transaction = session.transactionCompletion();
    execute(session, "set local statement_timeout = '77s'");
    submit(session.operation("select 1").timeout(ofSeconds(5)));
    assertThat(await(value(session, SETTING))).isEqualTo("77s");
    session.commitMaybeRollback(transaction);
    assertThat(await(value(session, SETTING))).isEqualTo("0");
  }

  @Test
  void expiryInATransactionRollsItBack() {
    observer.closeGate();
    var transaction = session.transactionCompletion();
    insert(session, 1);
    var timed = submit(session.operation(WAIT_AT_GATE).timeout(SHORT));
    assertThat(await(session.commitMaybeRollback(transaction))).isEqualTo(ROLLBACK);
    assertFails(timed, "57014");
    assertThat(await(value(session, SETTING))).isEqualTo("0");
  }

  @Test
  void vacuumTakesATimeout() {
    assertThat(await(session.operation("vacuum t").timeout(ofSeconds(9)))).isNull();
  }

  @Test
  void statementEndingJustAsItsTimeoutFiresNeverHitsTheNext() {
    var neighbours = new ArrayList<CompletableFuture<Object>>();
    for (int i = 0; i < 100; i++) {
      submit(query(session, "select pg_sleep($1)", 0.003 + i * 0.00003).timeout(ofMillis(5)));
      neighbours.add(value(session, "select 1 from pg_sleep(0.002)"));
    }
    assertThat(neighbours).map(Stages::await).containsOnly(1);
  }

  @Test
  void withNoAnswerTheOutcomeIsUnknownAndTheLateReplyDiscarded() {
    Relay relay = relay(Duration.ZERO);
    Session relayed = attached(builder(relay.port()));
    relay.silence(true);
    long start = System.nanoTime();
    var error =
        (PenstockException)
            assertFails(submit(query(relayed, "select 'late'").timeout(SHORT)), "40003");
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(SHORT.plus(GRACE));
    assertThat(error.mayHaveRun()).isTrue();
    relay.silence(false);
    assertUsable(relayed);
  }

  @Test
  void unknownOutcomeInATransactionIsNeverMisreported() {
    Relay relay = relay(Duration.ZERO);
    Session relayed = attached(builder(relay.port()));
    var transaction = relayed.transactionCompletion();
    relay.silence(true);
    assertFails(submit(inserting(relayed, 1).timeout(SHORT)), "40003");
    var outcome = relayed.commitMaybeRollback(transaction);
    relay.silence(false);
    int rows = await(outcome) == COMMIT ? 1 : 0;
    assertThat(observer.stored()).hasSize(rows);
  }

  @Test
  void groupsTimeoutIsABudgetItsMembersShare() {
    OperationGroup<Object, Object> group = session.operationGroup().timeout(ofMillis(1500));
    var first = execute(group, "select pg_sleep(0.3)");
    var second = execute(group, "select pg_sleep(1.3)");
    var third = insert(group, 1);
    var result = submit(group);
    group.close();
    await(first);
    assertFails(second, "57014");
    assertSkipped(third);
    assertFails(result, "57014");
    assertUsable(session);
  }

  @Test
  void attachAndValidationTimeOutOnTheClient() {
    Relay relay = relay(Duration.ZERO);
    DataSource source = open(builder(relay.port()));
    Session relayed = attached(source);
    relay.silence(true);
    assertFails(submit(relayed.validationOperation(Validation.SERVER).timeout(SHORT)), "57014");
    Session attaching = source.builder().build();
    attaching.submit();
    assertFails(submit(attaching.attachOperation().timeout(SHORT)), "57014");
    awaitClosed(attaching);
  }

  @Test
  void localActionThatOverrunsTimesOut() {
    Callable<Object> slow = () -> observer.run("select pg_sleep(0.2)");
    assertFails(submit(session.localOperation().onExecution(slow).timeout(ofMillis(20))), "57014");
    assertUsable(session);
  }

  @Test
  void networkTimeoutBoundsSilenceOnlyWhileAReplyIsDue() {
    Session impatient = sessionWith(NETWORK_TIMEOUT, ofSeconds(1));
    await(execute(session, "select pg_sleep(1.1)"));
    assertUsable(impatient);
    assertFails(stage(holdAtGate(impatient)), "08006");
    awaitClosed(impatient);
  }
}
