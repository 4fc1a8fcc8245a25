package dev.penstock.contract;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Queries.INSERT;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.inserting;
import static dev.penstock.contract.Queries.query;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.assertSkipped;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.stage;
import static jdk.incubator.sql2.TransactionOutcome.ROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;

class CancelTest extends Fixture {
  @Test
  void unsentOperationIsSkippedAtOnce() {
    var running = holdAtGate(session);
    var unsent = session.rowCountOperation(INSERT).set("$1", new CompletableFuture<>()).submit();
    var behind = insert(session, 2);
    assertThat(await(unsent.cancel())).isTrue();
    assertSkipped(stage(unsent));

    observer.openGate();
    await(stage(running));
    await(behind);
    assertThat(observer.stored()).containsExactly(2);
  }

  @Test
  void operationCanBeCancelledBeforeTheAttach() {
    Session unattached = newSession();
    var unsent = inserting(unattached, 1).submit();
    assertThat(await(unsent.cancel())).isTrue();
    assertSkipped(stage(unsent));
    assertUsable(unattached.attach());
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void finishedOperationCancelsNothing() {
    var finished = inserting(session, 1).submit();
    await(stage(finished));
    var running = holdAtGate(session);
    assertThat(await(finished.cancel())).isFalse();
    observer.openGate();
    await(stage(running));
    await(session.closeOperation());
    assertThat(await(finished.cancel())).isFalse();
  }

  @Test
  void operationAloneInFlightIsStoppedOnTheServer() {
    var running = holdAtGate(session);
    var answer = running.cancel();
    var next = insert(session, 1);
    assertThat(await(answer)).isTrue();
    assertFails(stage(running), "57014");
    assertThat(await(next).getCount()).isOne();
  }

  @Test
  void operationWithOthersInFlightRunsOn() {
    observer.closeGate();
    var running = session.operation(WAIT_AT_GATE).submit();
    var behind = inserting(session, 1).submit();
    observer.awaitWaitingAtGate(1);
    assertThat(List.of(await(running.cancel()), await(behind.cancel()))).containsOnly(false);

    observer.openGate();
    await(stage(running));
    assertThat(await(stage(behind)).getCount()).isOne();
  }

  @Test
  void cancellingAGroupCancelsEachUnfinishedMember() {
    OperationGroup<Object, Object> group = session.operationGroup();
    var submission = group.submit();
    var finished = insert(group, 1);
    var running = holdAtGate(group);
    var unsent = insert(group, 2);
    group.close();

    assertThat(await(submission.cancel())).isTrue();
    await(finished);
    assertFails(stage(running), "57014");
    assertSkipped(unsent);
    failure(stage(submission));
    assertUsable(session);
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void cancelInATransactionRollsItBack() {
    var transaction = session.transactionCompletion();
    await(insert(session, 1));
    assertThat(await(holdAtGate(session).cancel())).isTrue();
    assertThat(await(session.commitMaybeRollback(transaction))).isEqualTo(ROLLBACK);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void cancelRacingItsStatementNeverHitsTheNextAndTellsTheTruth() {
    for (int i = 0; i < 100; i++) {
      var racing = query(session, "select pg_sleep($1)", i * 0.00005).submit();
      observer.run("select 1");
      var answer = racing.cancel();
      assertThat(await(value(session, "select 1 from pg_sleep(0.003)"))).isEqualTo(1);
      assertThat(await(answer)).isEqualTo(Stages.settle(stage(racing)) != null);
    }
  }
}
