package dev.penstock.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.model.Database.Certainty;
import dev.penstock.model.Program.Begin;
import dev.penstock.model.Program.Catch;
import dev.penstock.model.Program.Condition;
import dev.penstock.model.Program.End;
import dev.penstock.model.Program.Ending;
import dev.penstock.model.Program.Fault;
import dev.penstock.model.Program.Group;
import dev.penstock.model.Program.Kind;
import dev.penstock.model.Program.Op;
import dev.penstock.model.Program.Step;
import dev.penstock.model.Program.Trait;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Walks a program one step at a time, as if nothing were pipelined, and checks each observation
 * against the outcomes that ADBA allows. Where a race allows several, it follows the one observed.
 */
final class Model {
  private final Program program;
  private final Map<Integer, Observation> observations;
  private final Database database = new Database();
  private final Chain session = new Chain(null);
  private int lastPlace;

  /** Where a step runs: in a group, or with a null group directly in the session. */
  private record Scope(Group group, Chain chain) {
    boolean cancelled() {
      return group != null && group.cancelled();
    }

    boolean parallel() {
      return group != null && group.parallel();
    }
  }

  Model(Program program, Map<Integer, Observation> observations) {
    this.program = program;
    this.observations = observations;
  }

  void check(List<Integer> finalRows) {
    for (Step step : program.steps()) {
      check(step, new Scope(null, session));
      if (!database.inTransaction() && !program.settings().skipAfterFailure()) {
        session.reset();
      }
    }
    checkClose(finalRows);
    assertThat(finalRows).as("the final table").isEqualTo(database.rows());
  }

  private void check(Step step, Scope scope) {
    if (step instanceof Op op) {
      checkOperation(op, scope);
    } else if (step instanceof Group group) {
      checkGroup(group);
    } else if (step instanceof End end) {
      checkEnd(end, scope);
    } else if (step instanceof Catch) {
      scope.chain().reset();
      // A catch is never skipped, but a whole group may be.
      expect(step.id(), orSkipped(Set.of(Outcome.success(null)), scope.chain().skipping()));
      expectInOrder(step.id());
    } else if (step instanceof Begin) {
      database.begin();
      // If an earlier failure skips its first members, the rest may commit or not.
      database.doom(session.skipping() == Certainty.NO ? Certainty.NO : Certainty.PERHAPS);
    }
  }

  private void checkOperation(Op op, Scope scope) {
    Observation seen = seen(op.id());
    Certainty skipping = scope.chain().skipping();
    // A local action is never sent ahead, so it always learns of an earlier failure.
    boolean waits = op.kind() == Kind.LOCAL && !scope.parallel();
    boolean skips = skipping == Certainty.YES || (skipping == Certainty.PERHAPS && waits);
    Set<Outcome> undisturbed = skips ? Set.of(Outcome.SKIPPED) : orSkipped(outcomes(op), skipping);

    boolean cancelWon = Boolean.TRUE.equals(seen.cancelAnswer);
    Set<Outcome> allowed = new HashSet<>(cancelWon ? Set.of() : undisturbed);
    if (cancelWon || scope.cancelled()) {
      allowed.add(Outcome.SKIPPED);
      if (!skips && op.kind() != Kind.LOCAL) {
        allowed.add(Outcome.STOPPED);
      }
    }
    Outcome outcome = expect(op.id(), allowed);
    checkUserCode(op, seen);

    boolean skipped = outcome.equals(Outcome.SKIPPED);
    if (skipped && (cancelWon || scope.cancelled())) {
      database.doom(undisturbed.contains(Outcome.SKIPPED) ? Certainty.PERHAPS : Certainty.YES);
      // It is dropped at once, so members that settle later may have been sent before it.
      fail(scope, seen, scope.parallel() ? Certainty.PERHAPS : Certainty.YES);
      return;
    }
    if (op.kind() != Kind.STREAM) {
      expectInOrder(op.id());
    }
    if (skipped && skipping != Certainty.NO) {
      checkSkip(op.id(), scope);
    } else if (skipped) {
      fail(scope, seen, Certainty.YES);
    } else {
      database.apply(op, outcome);
      boolean othersWereSent =
          outcome.equals(Outcome.USER_FAILURE)
              && op.kind() != Kind.LOCAL
              && database.inTransaction();
      if (!outcome.succeeded()) {
        fail(scope, seen, othersWereSent ? Certainty.PERHAPS : Certainty.YES);
      }
    }
  }

  private Set<Outcome> outcomes(Op op) {
    boolean sourceFailed = op.is(Trait.CHAINED) && !seen(op.source()).outcome.succeeded();
    return sourceFailed || op.fault() == Fault.FAILED_PARAMETER
        ? Set.of(Outcome.FAILED_PARAMETER)
        : database.outcomes(op);
  }

  private void checkUserCode(Op op, Observation seen) {
    boolean ran = seen.outcome.succeeded() || seen.outcome.equals(Outcome.USER_FAILURE);
    if (op.kind() == Kind.LOCAL) {
      assertThat(seen.signals).as("runs of #%d", op.id()).hasSize(ran ? 1 : 0);
    } else if (op.kind() == Kind.STREAM) {
      assertThat(seen.signals).as("last signals of #%d", op.id()).containsExactly(seen.outcome);
    }
    if (op.is(Trait.VETOES) && (ran || seen.vetoAnswer != null)) {
      assertThat(seen.vetoAnswer).as("setRollbackOnly in #%d", op.id()).isTrue();
      database.doom(Certainty.YES);
    }
  }

  private void checkSkip(int id, Scope scope) {
    Throwable cause = scope.chain().soleCause();
    if (cause != null && !database.mayBeAborted()) {
      assertThat(seen(id).failure.getCause()).as("the cause of skipping #%d", id).isSameAs(cause);
    }
    // Members leave in order, so none behind a skipped one was sent.
    if (!scope.parallel()) {
      scope.chain().skipWhereUnsure();
    }
  }

  private void checkGroup(Group group) {
    Chain gate = new Chain(session);
    boolean barred = group.condition() == Condition.FALSE || group.condition() == Condition.FAILS;
    if (barred) {
      gate.skip(Certainty.YES);
    }
    Certainty skipping = session.skipping();
    Scope scope = new Scope(group, new Chain(gate));
    List<Step> members = new ArrayList<>(group.members());
    if (group.parallel()) {
      members.sort(Comparator.comparingInt(member -> seen(member.id()).place));
    }
    members.forEach(member -> check(member, scope));

    Set<Outcome> allowed =
        skipping == Certainty.YES || group.condition() == Condition.FAILS
            ? Set.of(Outcome.SKIPPED)
            : barred ? Set.of(Outcome.success(null)) : groupOutcomes(scope, members);
    Certainty mayBeSkipped = group.cancelled() ? Certainty.PERHAPS : skipping;
    Outcome outcome = expect(group.id(), orSkipped(allowed, mayBeSkipped));
    if (!group.cancelled()) {
      expectInOrder(group.id());
    }
    if (outcome.succeeded() || skipping == Certainty.YES) {
      return;
    }
    if (skipping == Certainty.NO && (barred || !scope.chain().hasFailed())) {
      // Only a member's failure is sure to undo the transaction.
      database.doom(Certainty.PERHAPS);
      session.fail(seen(group.id()), Certainty.YES);
    } else {
      boolean sentAhead = database.inTransaction();
      session.fail(seen(group.id()), sentAhead ? scope.chain().skipping() : Certainty.YES);
    }
  }

  private Set<Outcome> groupOutcomes(Scope scope, List<Step> members) {
    List<Outcome> outcomes =
        members.stream().filter(Op.class::isInstance).map(op -> seen(op.id()).outcome).toList();
    List<Observation> uncaught = new ArrayList<>();
    for (Step member : members) {
      if (member instanceof Catch || (member instanceof End end && end.ending() != Ending.BARE)) {
        uncaught.clear();
      }
      if (!seen(member.id()).outcome.succeeded() && !(member instanceof Catch)) {
        uncaught.add(seen(member.id()));
      }
    }
    if (!uncaught.isEmpty() && !scope.group().independent()) {
      // The original exception of a skip is the skip itself, or the failure behind it.
      return uncaught.stream()
          .limit(scope.parallel() ? uncaught.size() : 1)
          .flatMap(failure -> Stream.of(failure.outcome, Outcome.behindSkip(failure.failure)))
          .collect(Collectors.toSet());
    }
    List<Object> results =
        outcomes.stream().filter(Outcome::succeeded).map(Outcome::detail).toList();
    return Set.of(Outcome.success(scope.group().collects() ? results : null));
  }

  private void checkEnd(End end, Scope scope) {
    Observation seen = seen(end.id());
    if (end.ending() != Ending.BARE) {
      scope.chain().reset();
    }
    if (end.ending() == Ending.ROLLBACK || Boolean.TRUE.equals(seen.vetoAnswer)) {
      database.doom(Certainty.YES);
    }
    if (Boolean.TRUE.equals(seen.cancelAnswer)) {
      expect(end.id(), Set.of(Outcome.SKIPPED, Outcome.STOPPED));
      database.end(false);
      fail(scope, seen, Certainty.YES);
      scope.chain().skipWhereUnsure();
      return;
    }
    Certainty skipping = scope.chain().skipping();
    Outcome outcome =
        expect(
            end.id(),
            skipping == Certainty.NO
                ? database.commitOutcomes()
                : Set.of(Outcome.SKIPPED, Database.ROLLED_BACK));
    expectInOrder(end.id());
    database.end(outcome.equals(Database.COMMITTED));
    if (skipping != Certainty.NO) {
      // Outside a transaction nothing dependent is sent ahead.
      scope.chain().skipWhereUnsure();
    } else if (!outcome.succeeded()) {
      fail(scope, seen, Certainty.YES);
    }
  }

  private void checkClose(List<Integer> finalRows) {
    Set<Outcome> allowed = new HashSet<>(Set.of(Outcome.success(null)));
    if (database.inTransaction()) {
      Set<Outcome> endings =
          program.settings().commitOnClose()
              ? database.commitOutcomes()
              : Set.of(Database.ROLLED_BACK);
      if (endings.contains(Outcome.DEFERRED_VIOLATION)) {
        allowed.add(Outcome.DEFERRED_VIOLATION);
      }
      // The close does not say what it did, so where both are allowed the table tells.
      database.end(
          endings.contains(Database.COMMITTED)
              && (endings.size() == 1 || finalRows.equals(database.rows())));
    }
    expect(Program.CLOSE, allowed);
    expectInOrder(Program.CLOSE);
  }

  private static void fail(Scope scope, Observation failure, Certainty skipsTheRest) {
    if (scope.group() == null || !scope.group().independent()) {
      scope.chain().fail(failure, skipsTheRest);
    }
  }

  private static Set<Outcome> orSkipped(Set<Outcome> outcomes, Certainty skipping) {
    Set<Outcome> allowed = new HashSet<>(outcomes);
    if (skipping != Certainty.NO) {
      allowed.add(Outcome.SKIPPED);
    }
    return allowed;
  }

  private Outcome expect(int id, Set<Outcome> allowed) {
    Observation seen = seen(id);
    if (!allowed.contains(seen.outcome)) {
      throw new AssertionError(
          "#%d gave %s, but must give one of %s".formatted(id, seen.outcome, allowed),
          seen.failure);
    }
    if (seen.hasHandler) {
      assertThat(seen.handled)
          .as("what onError of #%d got before its stage settled", id)
          .isEqualTo(seen.failure == null ? List.of() : List.of(seen.failure));
      assertThat(seen.handledLate).as("what onError of #%d got afterwards", id).isEmpty();
    }
    return seen.outcome;
  }

  private void expectInOrder(int id) {
    assertThat(seen(id).place).as("the place in which #%d settled", id).isGreaterThan(lastPlace);
    lastPlace = seen(id).place;
  }

  private Observation seen(int id) {
    return observations.get(id);
  }
}
