package dev.penstock.contract;

import static dev.penstock.config.PenstockSessionProperty.SKIP_AFTER_FAILURE;
import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.backendPid;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.inserting;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.assertSkipped;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.submit;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collector;
import java.util.stream.IntStream;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GroupTest extends Fixture {
  private OperationGroup<Object, Object> group;

  @BeforeEach
  void makeGroup() {
    group = session.operationGroup();
  }

  @Test
  void groupRunsWhereItIsSubmittedAndHoldsTheSessionUntilClosed() {
    insert(group, 2);
    await(insert(session, 1));
    var result = submit(group);
    var later = insert(session, 4);
    await(insert(group, 3));
    assertThat(List.of(result, later)).noneMatch(CompletableFuture::isDone);
    assertThat(observer.stored()).containsExactly(1, 2, 3);

    var madeEarlier = inserting(group, 5);
    group.close();
    group.close();
    assertThat(await(result)).isNull();
    await(later);
    assertEachThrows(
        IllegalStateException.class, madeEarlier::submit, () -> group.operation(""), group::submit);
  }

  @Test
  void groupMayBeClosedBeforeItIsSubmittedOrHaveNoMembers() {
    insert(group, 1);
    group.close();
    await(group);
    group = session.operationGroup();
    assertThat(await(submitAndClose())).isNull();
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void membersMayComeFromManyThreads() {
    group.independent().submit();
    IntStream.range(0, 500).parallel().forEach(n -> insert(group, n));
    group.close();
    assertUsable(session);
    assertThat(observer.stored()).hasSize(500);
  }

  @Test
  void longRunsOfLocalOrSkippedMembersNeedNoDeepStack() {
    var ran = new AtomicInteger();
    for (int n = 0; n < 40_000; n++) {
      submit(
          n == 20_000
              ? group.operation(DIVIDE_BY_ZERO)
              : group.localOperation().onExecution(ran::incrementAndGet));
    }
    assertFails(submitAndClose(), "22012");
    assertThat(ran).hasValue(20_000);
  }

  @Test
  void abortEndsOpenAndUnsubmittedGroupsWithTheirMembers() {
    var member = insert(group.conditional(new CompletableFuture<>()), 1);
    var open = submit(group);
    var orphan = insert(session.operationGroup(), 2);
    session.abort();
    assertThat(List.of(member, open, orphan))
        .map(Stages::failure)
        .hasOnlyElementsOfType(SqlException.class);
  }

  @Test
  void parallelMemberMayAwaitALaterOnesResult() {
    var later = new CompletableFuture<>();
    insert(group.parallel(), later);
    value(group, "select 7").thenAccept(later::complete);
    await(submitAndClose());
    assertThat(observer.stored()).containsExactly(7);
  }

  @Test
  void sessionCloseClosesOpenGroupsAndSkipsUnsubmittedOnes() {
    var open = submit(group);
    insert(group, 1);
    var orphan = insert(session.operationGroup(), 2);
    await(session.closeOperation());
    await(open);
    assertSkipped(orphan);
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void failureSkipsLaterMembersButNotEarlierOnesNorTheSession() {
    var heard = new CompletableFuture<Throwable>();
    group.onError(heard::complete);
    insert(group, 1);
    var failed = execute(group, DIVIDE_BY_ZERO);
    var skipped = List.of(insert(group, 2), value(group, "select nextval('t_arrival_seq')"));
    var result = submitAndClose();

    SqlException cause = assertFails(failed, "22012");
    assertThat(skipped)
        .allSatisfy(member -> assertThat(assertSkipped(member)).cause().isSameAs(cause));
    assertThat(List.of(failure(result), await(heard))).containsOnly(cause);
    await(insert(session, 3));
    assertThat(observer.stored()).containsExactly(1, 3);
    assertThat(observer.run("select max(arrival) from t")).containsExactly(2);
  }

  @Test
  void failureInUserCodeSkipsUnsentMembersToo() {
    var bug = new ArithmeticException();
    submit(
        inserting(group, 1)
            .apply(
                count -> {
                  throw bug;
                }));
    var skipped = insert(group, 2);
    assertThat(failure(submitAndClose())).isSameAs(bug);
    assertThat(assertSkipped(skipped)).cause().isSameAs(bug);
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void catchEndsTheSkippingAndIsNotCollected() {
    collectToList();
    value(group, "select 1");
    execute(group, DIVIDE_BY_ZERO);
    var skipped = value(group, "select 2");
    var caught = submit(group.catchOperation());
    value(group, "select 3");
    group.catchErrors();
    assertThat(await(submitAndClose())).isEqualTo(List.of(1, 3));
    assertSkipped(skipped);
    assertThat(await(caught)).isNull();
  }

  @Test
  void onlyDependentSequentialGroupsAndDefaultSessionsCatch() {
    assertEachThrows(
        IllegalStateException.class,
        group.parallel()::catchOperation,
        session.operationGroup().independent()::catchErrors);
    assertThat(await(session.catchOperation())).isNull();
  }

  @Test
  void independentGroupCollectsItsSuccesses() {
    group.independent();
    collectToList();
    value(group, "select 1");
    var failed = value(group, DIVIDE_BY_ZERO);
    value(group, "select 3");
    assertThat(await(submitAndClose())).isEqualTo(List.of(1, 3));
    assertFails(failed, "22012");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void parallelMemberAwaitingAParameterHoldsNobodyBack(boolean independent) {
    Object pid = backendPid(session);
    (independent ? group.independent() : group).parallel();
    insert(group, 1);
    var late = new CompletableFuture<Integer>();
    insert(group, late);
    var ready = value(group, "insert into t values (2) returning pg_backend_pid()");
    var result = submitAndClose();

    assertThat(await(ready)).isEqualTo(pid);
    assertThat(result).isNotDone();
    late.complete(3);
    await(result);
    assertThat(observer.stored()).containsExactlyInAnyOrder(1, 2, 3).endsWith(3);
  }

  @Test
  void failureFailsADependentParallelGroup() {
    execute(group.parallel(), DIVIDE_BY_ZERO);
    assertFails(submitAndClose(), "22012");
  }

  @Test
  void conditionMayBeAnEarlierResult() {
    insert(group.conditional(value(session, "select true").thenApply(Boolean.class::cast)), 1);
    submitAndClose();
    await(insert(session, 2));
    assertThat(observer.stored()).containsExactly(1, 2);
  }

  @ParameterizedTest
  @CsvSource({"false", ","})
  void conditionOtherThanTrueSkipsTheMembersAndYieldsNull(Boolean condition) {
    group.conditional(completedFuture(condition));
    collectToList();
    var member = insert(group, 1);
    assertThat(await(submitAndClose())).isNull();
    assertSkipped(member);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void failedConditionSkipsGroupAndMembers() {
    var reason = new ArithmeticException();
    var member = insert(group.conditional(failedFuture(reason)), 1);
    assertThat(assertSkipped(submitAndClose())).cause().isSameAs(reason);
    assertThat(assertSkipped(member)).cause().isSameAs(reason);
  }

  @Test
  void skippedGroupSkipsItsMembersAndAFailedOneFailsADependentSession() {
    Session dependent = sessionWith(SKIP_AFTER_FAILURE, true);
    group = dependent.operationGroup();
    execute(group, DIVIDE_BY_ZERO);
    submitAndClose();
    group = dependent.operationGroup();
    var member = insert(group, 1);
    assertSkipped(submitAndClose());
    assertSkipped(member);
  }

  @Test
  void throwingCollectorFailsTheGroup() {
    var bug = new ArithmeticException();
    group.collect(
        Collector.of(
            Object::new,
            (all, result) -> {
              throw bug;
            },
            (a, b) -> a));
    value(group, "select 1");
    assertThat(failure(submitAndClose())).isSameAs(bug);
    assertUsable(session);
  }

  @Test
  void settingsComeOnceAndBeforeMembersOrSubmission() {
    group.parallel().independent().conditional(completedFuture(true));
    collectToList();
    OperationGroup<Object, Object> withMember = session.operationGroup();
    withMember.operation("");
    OperationGroup<Object, Object> submitted = session.operationGroup();
    submitted.submit();

    for (var late : List.of(group, withMember, submitted)) {
      assertEachThrows(
          IllegalStateException.class,
          late::parallel,
          late::independent,
          () -> late.conditional(completedFuture(true)));
    }
    assertThatIllegalStateException().isThrownBy(this::collectToList);
    group = submitted;
    assertThatIllegalStateException().isThrownBy(this::collectToList);
  }

  @Test
  void localActionRunsBetweenItsNeighbours() {
    var earlier = insert(session, 1);
    var seen =
        submit(
            session
                .localOperation()
                .onExecution(() -> List.of(earlier.isDone(), observer.stored())));
    insert(session, 2);
    assertThat(await(seen)).isEqualTo(List.of(true, List.of(1)));
    assertThat(await(session.<Object>localOperation())).isNull();
  }

  @Test
  void localActionsCheckedExceptionIsItsFailure() {
    var checked = new IOException();
    Callable<Object> action =
        () -> {
          throw checked;
        };
    var ran = new AtomicBoolean();
    var failed = submit(group.localOperation().onExecution(action));
    var skipped = submit(group.localOperation().onExecution(() -> ran.getAndSet(true)));
    submitAndClose();
    assertThat(failure(failed)).isSameAs(checked);
    assertSkipped(skipped);
    assertThat(ran).isFalse();
  }

  private void collectToList() {
    group.collect(collectingAndThen(toList(), results -> (Object) results));
  }

  private CompletableFuture<Object> submitAndClose() {
    var result = submit(group);
    group.close();
    return result;
  }
}
