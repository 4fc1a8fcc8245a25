package dev.penstock.contract;

import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.backendPid;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.inserting;
import static dev.penstock.contract.Queries.query;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.assertSkipped;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.submit;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.counting;
import static jdk.incubator.sql2.AdbaSessionProperty.COMMIT_ON_CLOSE;
import static jdk.incubator.sql2.AdbaType.INTEGER;
import static jdk.incubator.sql2.TransactionOutcome.COMMIT;
import static jdk.incubator.sql2.TransactionOutcome.ROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.TransactionCompletion;
import jdk.incubator.sql2.TransactionOutcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransactionTest extends Fixture {
  @Test
  void transactionSpansFromItsCompletionToItsEnd() {
    insert(session, 1);
    var transaction = session.transactionCompletion();
    await(CompletableFuture.supplyAsync(() -> insert(session, 2)).thenCompose(insert -> insert));
    assertThat(observer.stored()).containsExactly(1);
    assertThat(await(session.endTransactionOperation(transaction))).isEqualTo(COMMIT);
    await(insert(session, 3));
    assertThat(observer.stored()).containsExactly(1, 2, 3);
  }

  @Test
  void transactionWithoutUserCodeTakesOneRoundTrip() {
    Relay relay = relay(ofMillis(250));
    Session distant = attached(builder(relay.port()));
    for (int n : new int[] {1, 2}) { // the second time, its statements are cached
      long before = relay.roundTrips();
      relay.silence(true);
      var transaction = distant.transactionCompletion();
      insert(distant, n);
      execute(distant, "update t set n = n");
      insert(distant, -n);
      var outcome = distant.commitMaybeRollback(transaction);
      relay.silence(false);
      assertThat(await(outcome)).isEqualTo(COMMIT);
      assertThat(relay.roundTrips() - before).isOne();
    }
    assertThat(observer.stored()).containsExactly(1, -1, 2, -2);
  }

  @Test
  void usersOwnStartIsHarmless() {
    var transaction = session.transactionCompletion();
    execute(session, "start transaction isolation level serializable");
    insert(session, 1);
    assertThat(await(value(session, "show transaction_isolation"))).isEqualTo("serializable");
    assertEnds(transaction, COMMIT, 1);
  }

  @Test
  void endOperationEndsATransactionBegunBySql() {
    execute(session, "begin");
    insert(session, 1);
    assertThat(await(session.rollback())).isEqualTo(ROLLBACK);
    execute(session, "begin");
    insert(session, 2);
    assertEnds(session.transactionCompletion(), COMMIT, 2);
  }

  @Test
  void withNothingToEndTheOutcomeIsWhatWasAsked() {
    assertEnds(session.transactionCompletion(), COMMIT);
    assertThat(await(session.rollback())).isEqualTo(ROLLBACK);
  }

  @Test
  void failureSkipsTheRestAndTheCommitIsARollback() {
    holdAtGate(session);
    var transaction = session.transactionCompletion();
    insert(session, 1);
    var failed = execute(session, DIVIDE_BY_ZERO);
    var sent = insert(session, 2);
    observer.openGate();

    assertThat(assertSkipped(sent)).cause().isSameAs(assertFails(failed, "22012"));
    assertThat(assertSkipped(insert(session, 3))).cause().isSameAs(failure(failed));
    assertEnds(transaction, ROLLBACK);
  }

  @Test
  void failedTransactionInOneFlightSparesWhatFollows() {
    holdAtGate(session);
    var outcomes = new ArrayList<CompletionStage<TransactionOutcome>>();
    for (int n : new int[] {1, 1, 2}) {
      var transaction = session.transactionCompletion();
      insert(session, 10 + outcomes.size());
      insert(session, n);
      outcomes.add(session.commitMaybeRollback(transaction));
    }
    observer.openGate();
    assertThat(outcomes).map(Stages::await).containsExactly(COMMIT, ROLLBACK, COMMIT);
    assertThat(observer.stored()).containsExactly(10, 1, 12, 2);
  }

  @Test
  void skippedBareEndRollsBack() {
    var transaction = session.transactionCompletion();
    insert(session, 1);
    failure(execute(session, DIVIDE_BY_ZERO));
    assertSkipped(submit(session.endTransactionOperation(transaction)));
    await(insert(session, 2));
    assertThat(observer.stored()).containsExactly(2);
  }

  @Test
  void rollbackOnlyIsHonouredUntilTheCommitIsSent() {
    var transaction = session.transactionCompletion();
    insert(session, 1);
    assertThat(transaction.isRollbackOnly()).isFalse();
    assertThat(transaction.setRollbackOnly()).isTrue();
    assertThat(transaction.isRollbackOnly()).isTrue();
    assertEnds(transaction, ROLLBACK);

    var committed = session.transactionCompletion();
    insert(session, 2);
    assertEnds(committed, COMMIT, 2);
    assertThat(committed.setRollbackOnly()).isFalse();
    assertThat(committed.isRollbackOnly()).isFalse();
  }

  @Test
  void commitWaitsForEveryKindOfUserCode() {
    List<Function<TransactionCompletion, Operation<?>>> vetoes =
        List.of(
            t -> session.rowCountOperation("select 1").apply(count -> t.setRollbackOnly()),
            t -> session.outOperation("select 1").apply(out -> t.setRollbackOnly()),
            t -> session.localOperation().onExecution(t::setRollbackOnly),
            t ->
                session
                    .rowOperation("select 1")
                    .collect(collectingAndThen(counting(), n -> t.setRollbackOnly())),
            t ->
                session
                    .arrayRowCountOperation("select $1")
                    .set("$1", List.of(1))
                    .collect(collectingAndThen(counting(), n -> t.setRollbackOnly())),
            t -> {
              var probe = new Probe(1);
              return session
                  .rowPublisherOperation("select 1")
                  .subscribe(probe, probe.end.thenApply(n -> t.setRollbackOnly()));
            });
    for (var veto : vetoes) {
      var transaction = session.transactionCompletion();
      insert(session, 1);
      var accepted = submit(veto.apply(transaction));
      assertEnds(transaction, ROLLBACK);
      assertThat((Object) await(accepted)).isEqualTo(true);
    }
  }

  @Test
  void failureOnTheClientForcesRollbackEvenIfCaught() {
    List<Runnable> failures =
        List.of(
            () ->
                submit(
                    session
                        .rowCountOperation("select 0")
                        .apply(count -> 1 / (count.getCount() - 1))),
            () -> submit(query(session, "select $1").set("$1", 1.5, INTEGER)),
            () -> insert(session, failedFuture(new ArithmeticException())),
            () -> inserting(session, 2).set("$2", new CompletableFuture<>()).submit().cancel());
    for (Runnable failure : failures) {
      var transaction = session.transactionCompletion();
      insert(session, 1);
      failure.run();
      session.catchErrors();
      insert(session, 3);
      assertEnds(transaction, ROLLBACK);
    }
  }

  @Test
  void membersSentBeforeAFailureInUserCodeReportTheirTrueOutcome() {
    holdAtGate(session);
    var transaction = session.transactionCompletion();
    var failed =
        submit(session.rowCountOperation("select 0").apply(count -> 1 / (count.getCount() - 1)));
    var sent = insert(session, 1);
    var unsent = insert(session, failed.handle((result, error) -> 2));
    observer.openGate();

    assertThat(failure(failed)).isInstanceOf(ArithmeticException.class);
    assertSkipped(unsent);
    assertEnds(transaction, ROLLBACK);
    // A sequence is not rolled back, so it shows whether the insert ran.
    assertThat(observer.run("select is_called from t_arrival_seq"))
        .containsExactly(Stages.settle(sent) == null);
  }

  @Test
  void refusedCopyOutNeverLeavesAFailedMemberInACommit() {
    var transaction = session.transactionCompletion();
    insert(session, 1);
    var copy = execute(session, "copy t to stdout");
    var outcome = session.commitMaybeRollback(transaction);
    failure(copy);
    assertThat(await(outcome)).isEqualTo(ROLLBACK);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void failureFoundInAResultOnTheClientRollsBack() {
    var transaction = session.transactionCompletion();
    insert(session, 1);
    var tooManyRows = submit(session.outOperation("values (1), (2)"));
    assertEnds(transaction, ROLLBACK);
    assertFails(tooManyRows, "21000");
  }

  @Test
  void savepointSavesATransactionFromAServerError() {
    var transaction = session.transactionCompletion();
    insert(session, 1);
    execute(session, "savepoint safe");
    execute(session, DIVIDE_BY_ZERO);
    var skipped = insert(session, 2);
    session.catchErrors();
    execute(session, "rollback to safe");
    insert(session, 3);
    assertEnds(transaction, COMMIT, 1, 3);
    assertSkipped(skipped);
  }

  @Test
  void abandonedQueryThatFailsLaterStillRollsBack() {
    var transaction = session.transactionCompletion();
    insert(session, 1);
    var probe = new Probe(1);
    probe.subscribeTo(session, "select 1 / (2 - generate_series(1, 3))");
    eventually(() -> assertThat(probe.signals.toArray()).contains(1));
    await(probe.subscription).cancel();
    probe.end.complete(null);
    assertEnds(transaction, ROLLBACK);
  }

  @Test
  void completionsOfOneTransactionShareItsFate() {
    var first = session.transactionCompletion();
    insert(session, 1);
    var second = session.transactionCompletion();
    second.setRollbackOnly();
    assertEnds(first, ROLLBACK);
    assertEachThrows(
        IllegalStateException.class,
        () -> session.commitMaybeRollback(first),
        () -> session.commitMaybeRollback(second));
    var foreign = dataSource.getSession().transactionCompletion();
    assertThatIllegalArgumentException().isThrownBy(() -> session.endTransactionOperation(foreign));
  }

  @Test
  void groupsRunInsideATransactionAndMayEndIt() {
    for (boolean independent : new boolean[] {false, true}) {
      var transaction = session.transactionCompletion();
      try (var group = session.operationGroup()) {
        (independent ? group.independent() : group).submit();
        await(insert(group, independent ? 2 : 1));
        assertThat(observer.stored()).hasSize(independent ? 1 : 0);
        assertThat(await(group.commitMaybeRollback(transaction))).isEqualTo(COMMIT);
      }
    }
    assertThat(observer.stored()).containsExactly(1, 2);
    var parallel = session.operationGroup().parallel();
    var transaction = session.transactionCompletion();
    assertEachThrows(
        IllegalStateException.class,
        () -> parallel.endTransactionOperation(transaction),
        () -> parallel.commitMaybeRollback(transaction));
  }

  @Test
  void errorRaisedByTheCommitFailsTheEnd() {
    observer.run("create table late (n int unique deferrable initially deferred)");
    var transaction = session.transactionCompletion();
    execute(session, "insert into late values (1), (1)");
    assertFails(session.commitMaybeRollback(transaction), "23505");
    assertUsable(session);
  }

  @Test
  void connectionLostAfterTheCommitLeftIsNoOutcome() {
    observer.run(
        """
        create function wait() returns trigger language plpgsql
        as $$ begin perform pg_advisory_xact_lock(1); return null; end $$;
        create constraint trigger at_commit after insert on t initially deferred
        for each row execute function wait()""");
    Relay relay = relay(Duration.ZERO);
    Session relayed = attached(builder(relay.port()));
    observer.closeGate();
    var transaction = relayed.transactionCompletion();
    insert(relayed, 1);
    var outcome = relayed.commitMaybeRollback(transaction);
    observer.awaitWaitingAtGate(1);
    assertThat(transaction.setRollbackOnly()).isFalse();
    relay.cut();
    assertFails(outcome, "08007");
  }

  @Test
  void restOfATransactionNeverReachesAnotherConnection() {
    await(attached(dataSource).closeOperation());
    var transaction = session.transactionCompletion();
    insert(session, 1);
    observer.terminate(backendPid(session));
    awaitClosed(session);
    assertSkipped(insert(session, 2));
    assertSkipped(session.commitMaybeRollback(transaction));
    assertThat(observer.stored()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"false, false, 0", "true, false, 1", "true, true, 0"})
  void closeRollsBackUnlessToldToCommit(boolean commitOnClose, boolean rollbackOnly, int rows) {
    Session closing = sessionWith(COMMIT_ON_CLOSE, commitOnClose);
    var transaction = closing.transactionCompletion();
    insert(closing, 1);
    if (rollbackOnly) {
      transaction.setRollbackOnly();
    }
    await(closing.closeOperation());
    assertThat(observer.stored()).hasSize(rows);
    eventually(() -> assertThat(observer.backends("xact_start is not null")).isEmpty());
  }

  private void assertEnds(
      TransactionCompletion transaction, TransactionOutcome outcome, Object... stored) {
    assertThat(await(session.commitMaybeRollback(transaction))).isEqualTo(outcome);
    assertThat(observer.stored()).containsExactly(stored);
  }
}
