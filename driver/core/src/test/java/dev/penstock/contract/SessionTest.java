package dev.penstock.contract;

import static dev.penstock.config.PenstockSessionProperty.SKIP_AFTER_FAILURE;
import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.backendPid;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.assertSkipped;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.stage;
import static dev.penstock.contract.Stages.submit;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static jdk.incubator.sql2.Session.Lifecycle.ATTACHED;
import static jdk.incubator.sql2.Session.Lifecycle.CLOSED;
import static jdk.incubator.sql2.Session.Lifecycle.CLOSING;
import static jdk.incubator.sql2.Session.Lifecycle.NEW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.error.PenstockException;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collector;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.Session.SessionLifecycleListener;
import jdk.incubator.sql2.Session.Validation;
import jdk.incubator.sql2.SqlException;
import jdk.incubator.sql2.SqlSkippedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionTest extends Fixture {
  private final List<String> events = new CopyOnWriteArrayList<>();
  private final SessionLifecycleListener listener =
      (source, previous, current) -> events.add(previous + ">" + current);

  @Test
  void workWaitsForTheAttach() {
    Session fresh = newSession();
    var work = insert(fresh, 1);
    assertUsable(session);
    assertThat(fresh.getSessionLifecycle()).isEqualTo(NEW);
    assertThat(work).isNotDone();

    assertThat(fresh.attach()).isSameAs(fresh);
    assertThat(await(work).getCount()).isOne();
    assertThat(fresh.getSessionLifecycle()).isEqualTo(ATTACHED);
  }

  @Test
  void onlyANewSessionAttachesAndOnlyOnce() {
    Session attaching = newSession().attach();
    Session closed = newSession();
    closed.close();
    assertEachThrows(
        IllegalStateException.class,
        attaching::attach,
        session::attach,
        () -> session.attachOperation().submit(),
        closed::attach);
    assertUsable(attaching);
  }

  @Test
  void failureOfADirectMemberSkipsNothing() {
    insert(session, 1);
    var failed = execute(session, DIVIDE_BY_ZERO);
    await(insert(session, 2));
    assertFails(failed, "22012");
    assertThat(observer.stored()).containsExactly(1, 2);
  }

  @Test
  void skipAfterFailureMakesTheSessionDependent() {
    Session dependent = sessionWith(SKIP_AFTER_FAILURE, true);
    insert(dependent, 1);
    var failed = execute(dependent, DIVIDE_BY_ZERO);
    assertThat(assertSkipped(insert(dependent, 2))).cause().isSameAs(failure(failed));
    assertSkipped(insert(dependent, 3));
    dependent.catchErrors();
    await(insert(dependent, 4));
    execute(dependent, DIVIDE_BY_ZERO);
    await(dependent.closeOperation());
    assertThat(observer.stored()).containsExactly(1, 4);
  }

  @Test
  void closeLetsEarlierWorkFinish() {
    holdAtGate(session);
    var work = insert(session, 1);
    var closed = submit(session.closeOperation());
    assertThat(session.getSessionLifecycle()).isEqualTo(CLOSING);
    session.close();
    assertThat(closed).isNotDone();

    observer.openGate();
    await(closed);
    assertThat(work).isCompleted();
    assertThat(session.getSessionLifecycle()).isEqualTo(CLOSED);
    session.close();
  }

  @Test
  void closeWaitsForAPendingAttachAndItsFailingWork() {
    Session brief = dataSource.getSession();
    var missing = value(brief, "select * from missing");
    var work = insert(brief, 1);
    brief.close();
    assertFails(missing, "42P01");
    assertThat(await(work).getCount()).isOne();
    awaitClosed(brief);
  }

  @Test
  void closeWithoutAnAttachSkipsTheWork() {
    Session unattached = newSession();
    var work = insert(unattached, 1);
    await(unattached.closeOperation());
    assertSkipped(work);
    assertThat(unattached.getSessionLifecycle()).isEqualTo(CLOSED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void closedOrAbortedSessionRefusesNewWork(boolean aborted) {
    var madeEarlier = session.operation("select 1");
    var groupMadeEarlier = session.operationGroup();
    if (aborted) {
      session.abort();
    } else {
      session.close();
    }
    assertEachThrows(
        IllegalStateException.class,
        madeEarlier::submit,
        groupMadeEarlier::submit,
        () -> session.operation(""),
        () -> session.rowOperation(""),
        () -> session.rowCountOperation(""),
        () -> session.rowPublisherOperation(""),
        () -> session.arrayRowCountOperation(""),
        () -> session.outOperation(""),
        () -> session.multiOperation(""),
        () -> session.validationOperation(Validation.NONE),
        session::localOperation,
        session::catchOperation,
        session::operationGroup,
        session::transactionCompletion,
        session::getProperties,
        session::shardingKeyBuilder,
        () -> session.requestHook(credits -> {}),
        () -> session.registerLifecycleListener(listener));
  }

  @Test
  void abortStopsTheStatementFailsAllWorkAndDiscardsTheConnection() {
    Object pid = backendPid(session);
    session.registerLifecycleListener(listener);
    var unfinished =
        List.of(
            stage(holdAtGate(session)),
            value(session, "select 1"),
            insert(session, new CompletableFuture<>()));

    session.abort().abort();

    assertThat(unfinished)
        .allSatisfy(
            work ->
                assertThat(failure(work))
                    .isInstanceOf(SqlException.class)
                    .isNotInstanceOf(SqlSkippedException.class));
    eventually(() -> assertThat(observer.backends("pid = " + pid)).isEmpty());
    awaitClosed(session);
    session.abort();
    eventually(() -> assertThat(events).containsExactly("ATTACHED>ABORTING", "ABORTING>CLOSED"));
  }

  @Test
  void abortOvertakesACloseAndNeedsNoAttach() {
    var running = stage(holdAtGate(session));
    var closing = submit(session.closeOperation());
    Session unattached = newSession();
    var waiting = insert(unattached, 1);
    session.abort();
    unattached.abort();
    assertThat(failure(running)).isInstanceOf(SqlException.class);
    assertThat(failure(waiting))
        .isInstanceOf(SqlException.class)
        .isNotInstanceOf(SqlSkippedException.class);
    Stages.settle(closing);
    awaitClosed(session);
    awaitClosed(unattached);
  }

  @Test
  void listenerHearsEachChangeOnceAndBeforeTheCloseStage() {
    SessionLifecycleListener removed = (source, previous, current) -> events.add("removed");
    Session heard =
        newSession()
            .registerLifecycleListener(listener)
            .registerLifecycleListener(listener)
            .deregisterLifecycleListener(removed)
            .registerLifecycleListener(removed)
            .deregisterLifecycleListener(removed);
    await(attach(heard));
    await(submit(heard.closeOperation()).thenRun(() -> events.add("stage")));
    heard.close();
    assertThat(events)
        .containsExactly("NEW>ATTACHED", "ATTACHED>CLOSING", "CLOSING>CLOSED", "stage");
  }

  @Test
  void killedBackendFailsSentWorkAndSkipsTheRest() {
    Object pid = backendPid(session);
    session.registerLifecycleListener(listener);
    observer.closeGate();
    var running = execute(session, WAIT_AT_GATE);
    var sent = insert(session, 1);
    var unsent = insert(session, new CompletableFuture<>());
    observer.awaitWaitingAtGate(1);

    observer.terminate(pid);

    assertFails(running, "57P01");
    assertFails(sent, "57P01", "08006");
    assertSkipped(unsent);
    assertSkipped(insert(session, 2));
    await(session.closeOperation());
    assertThat(events).containsExactly("ATTACHED>CLOSED");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void idleSessionNoticesALostConnection() {
    observer.terminate(backendPid(session));
    awaitClosed(session);
    assertThat(assertSkipped(insert(session, 1))).hasCauseInstanceOf(SqlException.class);
  }

  @Test
  void cutConnectionLeavesTheOutcomeUnknown() {
    Relay relay = relay(Duration.ZERO);
    Session relayed = attached(builder(relay.port()));
    var running = stage(holdAtGate(relayed));
    relay.cut();
    assertThat(((PenstockException) assertFails(running, "08006")).mayHaveRun()).isTrue();
    awaitClosed(relayed);
  }

  @Test
  void sessionIsAGroupWhoseStageCompletesAtClose() {
    Session group = newSession();
    group.collect(Collector.of(ArrayList::new, List::add, (a, b) -> a, all -> (Object) all));
    var all = submit(group);
    group.attachOperation().submit();
    value(group, "select 1");
    await(value(group, "select 2"));
    assertThat(all).isNotDone();
    group.close();
    assertThat(new ArrayList<Object>((List<?>) await(all))).containsSubsequence(1, 2);
  }

  @Test
  void sessionTakesAGroupsSettingsOnlyBeforeTheAttach() {
    Session conditional = newSession();
    conditional.conditional(completedFuture(false));
    assertSkipped(insert(conditional.attach(), 1));
    assertEachThrows(
        IllegalStateException.class,
        session::parallel,
        session::independent,
        () -> session.conditional(completedFuture(true)));
  }
}
