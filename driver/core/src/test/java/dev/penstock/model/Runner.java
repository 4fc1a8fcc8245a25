package dev.penstock.model;

import dev.penstock.config.PenstockSessionProperty;
import dev.penstock.model.Program.Begin;
import dev.penstock.model.Program.Catch;
import dev.penstock.model.Program.Condition;
import dev.penstock.model.Program.End;
import dev.penstock.model.Program.Fault;
import dev.penstock.model.Program.Group;
import dev.penstock.model.Program.Op;
import dev.penstock.model.Program.Step;
import dev.penstock.model.Program.Trait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.Submission;
import jdk.incubator.sql2.TransactionCompletion;
import jdk.incubator.sql2.TransactionOutcome;

/** Submits a program to the driver and records what happens. It judges nothing. */
final class Runner {
  private static final int DEADLINE_SECONDS = 20;
  private static final Logger QUIET = Logger.getAnonymousLogger();

  static {
    // User code throws on purpose, which is logged as a warning.
    QUIET.setLevel(Level.SEVERE);
  }

  private final Program program;
  private final Map<Integer, Observation> observations;
  private final Session session;
  private final Timing timing;
  private final List<CompletableFuture<?>> awaited = new ArrayList<>();
  private TransactionCompletion transaction;
  private boolean inTimedGroup;
  private int places;

  Runner(Program program, DataSource dataSource, Map<Integer, Observation> observations) {
    this.program = program;
    this.observations = observations;
    Program.Settings settings = program.settings();
    timing = new Timing(new Random(program.seed()), settings.pausePercent());
    session =
        dataSource
            .builder()
            .property(PenstockSessionProperty.SKIP_AFTER_FAILURE, settings.skipAfterFailure())
            .property(PenstockSessionProperty.STATEMENT_CACHE_SIZE, settings.cacheSize())
            .property(AdbaSessionProperty.COMMIT_ON_CLOSE, settings.commitOnClose())
            .build();
  }

  /** Returns once every stage has settled and every cancel is answered. */
  void run() throws Exception {
    try {
      session.logger(QUIET);
      session.attach();
      program.steps().forEach(step -> submit(step, session));
      timing.maybePause();
      watch(Program.CLOSE, session.closeOperation().submit().getCompletionStage());
      CompletableFuture.allOf(awaited.toArray(CompletableFuture[]::new))
          .get(DEADLINE_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException hung) {
      throw new AssertionError("A stage or a cancel never settled", hung);
    }
  }

  /** Frees the connection of a program that did not finish. */
  void abort() {
    session.abort();
  }

  private void submit(Step step, OperationGroup<Object, Object> scope) {
    timing.maybePause();
    if (step instanceof Op op) {
      var builder =
          new OperationBuilder(
              program.seed(), op, inTimedGroup, seen(op.id()), source(op), transaction, timing);
      Submission<?> submission = submit(op.id(), builder.build(scope));
      if (op.is(Trait.CANCELLED)) {
        cancel(op.id(), submission);
      }
    } else if (step instanceof Group group) {
      submitGroup(group);
    } else if (step instanceof End end) {
      submitEnd(end, scope);
    } else if (step instanceof Catch) {
      watch(step.id(), scope.catchOperation().submit().getCompletionStage());
    } else if (step instanceof Begin) {
      transaction = session.transactionCompletion();
    }
  }

  private CompletionStage<?> source(Op op) {
    if (op.fault() == Fault.FAILED_PARAMETER) {
      return timing.failingMoment();
    }
    if (op.is(Trait.CHAINED)) {
      return seen(op.source()).settled;
    }
    return op.is(Trait.LATE_PARAMETER) ? timing.moment() : null;
  }

  private void submitGroup(Group group) {
    Submission<?> submission;
    inTimedGroup = group.timed();
    try (OperationGroup<Object, Object> scope = configure(group, session.operationGroup())) {
      List<Step> members = group.members();
      members.subList(0, group.early()).forEach(member -> submit(member, scope));
      submission = submit(group.id(), scope);
      members.subList(group.early(), members.size()).forEach(member -> submit(member, scope));
      timing.maybePause();
    }
    inTimedGroup = false;
    if (group.cancelled()) {
      cancel(group.id(), submission);
    }
  }

  private OperationGroup<Object, Object> configure(
      Group group, OperationGroup<Object, Object> scope) {
    if (group.independent()) {
      scope.independent();
    }
    if (group.parallel()) {
      scope.parallel();
    }
    if (group.condition() == Condition.FAILS) {
      scope.conditional(timing.failingMoment());
    } else if (group.condition() != Condition.NONE) {
      scope.conditional(timing.moment().thenApply(now -> group.condition() == Condition.TRUE));
    }
    if (group.timed()) {
      scope.timeout(Duration.ofMinutes(1));
    }
    if (group.collects()) {
      // ADBA leaves open whether the end of a transaction has a result to collect.
      scope.collect(
          Collectors.filtering(
              result -> !(result instanceof TransactionOutcome),
              Collectors.collectingAndThen(Collectors.toList(), results -> results)));
    }
    return scope;
  }

  private void submitEnd(End end, OperationGroup<Object, Object> scope) {
    TransactionCompletion ending = transaction;
    switch (end.ending()) {
      case COMMIT_MAYBE_ROLLBACK -> watch(end.id(), scope.commitMaybeRollback(ending));
      case ROLLBACK -> watch(end.id(), session.rollback());
      case BARE -> {
        Submission<?> submission = submit(end.id(), scope.endTransactionOperation(ending));
        if (end.cancelled()) {
          cancel(end.id(), submission);
        }
      }
    }
    if (end.lateVeto()) {
      Observation seen = seen(end.id());
      awaited.add(timing.moment().thenRun(() -> seen.vetoAnswer = ending.setRollbackOnly()));
    }
  }

  /** Under the lock, so that no stage takes a place ahead of one that settled but is unwatched. */
  private synchronized Submission<?> submit(int id, Operation<?> operation) {
    Observation seen = seen(id);
    seen.hasHandler = true;
    Submission<?> submission = operation.onError(seen::onError).submit();
    watch(id, submission.getCompletionStage());
    return submission;
  }

  private void cancel(int id, Submission<?> submission) {
    Observation seen = seen(id);
    awaited.add(
        timing
            .moment()
            .thenCompose(now -> submission.cancel())
            .thenAccept(answer -> seen.cancelAnswer = answer));
  }

  private void watch(int id, CompletionStage<?> stage) {
    Observation seen = seen(id);
    awaited.add(seen.settled.exceptionally(failure -> null));
    stage.whenComplete(
        (value, thrown) -> {
          seen.place = nextPlace();
          if (thrown == null) {
            seen.outcome = Outcome.success(value);
            seen.settled.complete(value);
          } else {
            seen.failure = thrown instanceof CompletionException ? thrown.getCause() : thrown;
            seen.outcome = Outcome.of(seen.failure);
            seen.settled.completeExceptionally(seen.failure);
          }
        });
  }

  private synchronized int nextPlace() {
    return ++places;
  }

  private Observation seen(int id) {
    return observations.computeIfAbsent(id, unseen -> new Observation());
  }
}
