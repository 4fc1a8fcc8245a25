package dev.penstock.contract;

import static dev.penstock.config.PenstockSessionProperty.SKIP_AFTER_FAILURE;
import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.assertSkipped;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.submit;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static jdk.incubator.sql2.AdbaSessionProperty.NETWORK_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import jdk.incubator.sql2.Result.RowColumn;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublisherTest extends Fixture {
  private static final String THREE_ROWS = "select generate_series(1, 3)";

  private final Probe eager = new Probe(Long.MAX_VALUE);
  private final Probe slow = new Probe(1);

  @Test
  void nullsAreRefusedAndWithoutASubscriberRowsAreDiscarded() {
    var publisher = session.rowPublisherOperation(THREE_ROWS);
    assertEachThrows(
        IllegalArgumentException.class,
        () -> publisher.subscribe(null, eager.end),
        () -> publisher.subscribe(eager, null));
    assertThat(await(publisher)).isNull();
  }

  @Test
  void rowsComeInOrderAndNeverBeyondDemand() {
    var operation = slow.subscribeTo(session, THREE_ROWS);
    slow.awaitSignals("subscribe", 1);
    await(slow.subscription).request(1);
    slow.awaitSignals("subscribe", 1, 2);
    await(slow.subscription).request(Long.MAX_VALUE);
    await(slow.subscription).request(Long.MAX_VALUE);
    assertThat(await(operation)).isEqualTo(3);
    slow.awaitSignals("subscribe", 1, 2, 3, "complete");
  }

  @Test
  void completionNeedsNoDemand() {
    assertThat(await(new Probe(0).subscribeTo(session, "table t"))).isEqualTo(0);
    assertThat(await(new Probe(3).subscribeTo(session, THREE_ROWS))).isEqualTo(3);
  }

  @Test
  void requestFromOnNextDoesNotRecurse() {
    var oneByOne =
        new Probe(1) {
          @Override
          public void onNext(RowColumn row) {
            await(subscription).request(1);
            super.onNext(row);
          }
        };
    await(oneByOne.subscribeTo(session, "select generate_series(1, 50000)"));
    assertThat(oneByOne.signals.subList(1, 50_001))
        .isEqualTo(IntStream.rangeClosed(1, 50_000).boxed().toList());
  }

  @ParameterizedTest
  @ValueSource(longs = {0, -1})
  void requestBelowOneSignalsAnError(long demand) {
    var idle = new Probe(0);
    var operation = idle.subscribeTo(session, THREE_ROWS);
    await(idle.subscription).request(demand);
    assertThat(failure(operation)).isInstanceOf(IllegalArgumentException.class);
    assertUsable(session);
    idle.awaitSignals("subscribe", "error");
  }

  @Test
  void withoutDemandTheServerIsHeldBackAndNoRowIsLost() {
    var operation =
        slow.subscribeTo(session, "select generate_series(1, 50000), repeat('x', 1000)");
    var later = insert(session, 1);
    eventually(() -> assertThat(observer.backends("wait_event = 'ClientWrite'")).hasSize(1));
    slow.awaitSignals("subscribe", 1);
    assertThat(later).isNotDone();

    await(slow.subscription).request(Long.MAX_VALUE);
    assertThat(await(operation)).isEqualTo(50_000);
    await(later);
  }

  @Test
  void operationTakesTheOutcomeOfItsResultWhichHoldsNobodyBack() {
    var result = new CompletableFuture<>();
    var bug = new ArithmeticException();
    var pending = submit(session.rowPublisherOperation(THREE_ROWS).subscribe(eager, result));
    var failing =
        submit(
            session.rowPublisherOperation(THREE_ROWS).subscribe(new Probe(3), failedFuture(bug)));
    assertUsable(session);
    assertThat(eager.end).isCompleted();
    assertThat(pending).isNotDone();
    result.complete("mine");
    assertThat(await(pending)).isEqualTo("mine");
    assertThat(failure(failing)).isSameAs(bug);
  }

  @Test
  void failureAtCommitReachesSubscriberAndOperationWhateverTheResult() {
    observer.run("create table late (n int unique deferrable initially deferred)");
    var publisher = session.rowPublisherOperation("insert into late values (1), (1) returning n");
    assertFails(submit(publisher.subscribe(eager, completedFuture("too early"))), "23505");
    eager.awaitSignals("subscribe", 1, 1, "error");
  }

  @Test
  void skipReachesTheSubscriberAfterOnSubscribe() {
    Session dependent = sessionWith(SKIP_AFTER_FAILURE, true);
    execute(dependent, DIVIDE_BY_ZERO);
    assertSkipped(
        submit(
            dependent
                .rowPublisherOperation(THREE_ROWS)
                .subscribe(eager, new CompletableFuture<>())));
    assertSkipped(eager.end);
    eager.awaitSignals("subscribe", "error");
  }

  @Test
  void cancelDiscardsTheRestAndTheSessionCarriesOn() {
    var operation = slow.subscribeTo(session, "select generate_series(1, 10000)");
    slow.awaitSignals("subscribe", 1);
    await(slow.subscription).cancel();
    await(slow.subscription).request(5);
    assertUsable(session);
    slow.awaitSignals("subscribe", 1);
    slow.end.complete("enough");
    assertThat(await(operation)).isEqualTo("enough");
  }

  @Test
  void throwingSubscriberFailsOnlyItsOperation() {
    var bug = new ArithmeticException();
    var throwing =
        new Probe(1) {
          @Override
          public void onNext(RowColumn row) {
            throw bug;
          }
        };
    assertThat(failure(throwing.subscribeTo(session, THREE_ROWS))).isSameAs(bug);
    assertUsable(session);
  }

  @Test
  void abortReachesASubscriberWithNoDemand() {
    var operation = slow.subscribeTo(session, THREE_ROWS);
    slow.awaitSignals("subscribe", 1);
    session.abort();
    assertThat(List.of(failure(operation), failure(slow.end)))
        .hasOnlyElementsOfType(SqlException.class);
  }

  @Test
  void slowSubscriberIsNotMistakenForASilentServer() {
    Session impatient = sessionWith(NETWORK_TIMEOUT, ofMillis(1000));
    var operation = slow.subscribeTo(impatient, THREE_ROWS);
    slow.awaitSignals("subscribe", 1);
    await(execute(session, "select pg_sleep(1.2)"));
    await(slow.subscription).request(2);
    assertThat(await(operation)).isEqualTo(3);
  }
}
