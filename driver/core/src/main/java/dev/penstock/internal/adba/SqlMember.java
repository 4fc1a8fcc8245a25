package dev.penstock.internal.adba;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Durations;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Call;
import dev.penstock.internal.engine.Lease;
import dev.penstock.internal.engine.Observation;
import dev.penstock.internal.engine.Sendable;
import dev.penstock.internal.engine.Sink;
import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.sql.CommandTag;
import dev.penstock.internal.sql.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import jdk.incubator.sql2.Submission;
import org.jspecify.annotations.Nullable;

/**
 * A member that is a call to the server. It may instead be the child of one, and then receives one
 * of its parent's results.
 */
abstract class SqlMember<T extends @Nullable Object, S> extends Member<T, S> implements Sink {

  private final Sql scanned;
  private @Nullable SqlMember<?, ?> parent;
  private List<SqlMember<?, ?>> children = Collections.emptyList();
  private @Nullable Throwable defect;
  private @Nullable Observation observation;
  private @Nullable Call call;

  /** What went wrong on the client while results arrived. It is reported once they end. */
  private @Nullable Throwable spoiled;

  SqlMember(Group<?, ?> group, String sql) {
    super(group);
    if (sql == null) {
      throw new IllegalArgumentException("The SQL is null.");
    }

    scanned = Sql.of(sql);
    defect = Sendable.defectOf(sql);
  }

  /** Makes the result, once the server has confirmed the statement. It may run user code. */
  abstract @Nullable T result();

  @Override
  Role role() {
    return Role.STATEMENT;
  }

  @Override
  long queuedSize() {
    return 0;
  }

  @Override
  final @Nullable Throwable defect() {
    return defect;
  }

  /** Keeps it from being sent. The first reason stands. */
  final void addDefect(Throwable reason) {
    if (defect == null) {
      defect = reason;
    }
  }

  @Override
  void start() {
    if (log().isLoggable(Level.FINE)) {
      log().fine("Executing " + this);
    }
    if (observation != null) {
      observation.onSent();
    }
    call = send(Objects.requireNonNull(session.scheduler.lease()));
  }

  Call send(Lease lease) {
    Call made = toCall().serverTimeout(timeoutMillis());
    session.transactions.beginIfDue(lease);
    call = made;
    lease.send(made);
    return made;
  }

  Call toCall() {
    return Call.statement(scanned, new Parameters(), this);
  }

  /** Whether it may hold several statements. */
  boolean isScript() {
    return false;
  }

  /** How many sets of parameters it has, if it is a batch. */
  int batchSize() {
    return 0;
  }

  String sql() {
    return scanned.text();
  }

  final Sql scanned() {
    return scanned;
  }

  final int timeoutMillis() {
    return Durations.toTimeoutMillis(timeoutNanos);
  }

  /** Lets the rows flow again, on its own call or its parent's. */
  final void resume() {
    if (parent != null) {
      parent.resume();
    } else if (call != null) {
      call.resume();
    }
  }

  @Override
  boolean mayEndTransaction() {
    return isScript() || scanned.controlsTransaction();
  }

  @Override
  boolean interrupt() {
    boolean accepted = call != null && call.tryInterrupt();
    if (accepted) {
      stopWaitingForDemand();
    }
    return accepted;
  }

  /** Drops rows that would otherwise hold up the connection, and with it the server's answer. */
  void stopWaitingForDemand() {
    children.forEach(SqlMember::stopWaitingForDemand);
  }

  /** Fails it when its results end. Until then they are discarded. */
  final void spoil(Throwable cause) {
    if (spoiled == null) {
      spoiled = cause;
    }
  }

  /** Whether results are still of use to it. */
  final boolean wantsResults() {
    return spoiled == null && !isResolved();
  }

  // The sink.

  @Override
  public void tag(CommandTag tag) {
    if (observation != null) {
      observation.addRows(tag.getCount());
    }
  }

  @Override
  public final void notice(Map<Character, String> fields) {
    log().log(Level.FINE, () -> "Notice: " + fields.get('M'));
  }

  @Override
  public void end(@Nullable Throwable failure) {
    Lease lease = session.scheduler.lease();
    if (transaction == null && lease != null && scanned.beginsOrEndsTransaction()) {
      session.transactions.followServer(lease);
    }
    if (failure == null) {
      onSuccess();
    } else {
      onFailure(failure);
    }
  }

  @Override
  public final void unblock(PenstockException failure) {
    failStage(failure);
  }

  final void onSuccess() {
    if (isResolved()) {
      return;
    }
    beforeResult();
    if (spoiled == null) {
      try {
        deliver(result());
        return;
      } catch (Throwable thrown) {
        spoiled = thrownByUser(thrown);
      }
    }
    failOnClient(spoiled);
  }

  /** The server has confirmed the statement. A parent settles its children here. */
  void beforeResult() {}

  void deliver(@Nullable T result) {
    succeed(result);
  }

  private void onFailure(Throwable failure) {
    Completion in = transaction;
    if (Failures.hasState(failure, Failures.OUTCOME_UNKNOWN)) {
      stopWaitingForDemand();
      failOnClient(failure);
    } else if (in != null && isSkip(failure, in)) {
      fail(skip(causeOfSkip(Objects.requireNonNullElse(in.serverFailure(), failure))));
    } else if (failure instanceof PenstockException) {
      fail(failure);
    } else {
      failOnClient(failure);
    }
  }

  /** A failed transaction refuses a statement with 25P02, unless it finds another fault first. */
  private boolean isSkip(Throwable failure, Completion in) {
    boolean hadFailed = in.serverFailure() != null && in.serverFailure() != failure;
    return Failures.hasState(failure, Failures.TRANSACTION_FAILED)
        || (hadFailed && !Failures.mayHaveRun(failure) && earlierFailure() != null);
  }

  /** A failure that would have skipped it, had that been known when it was sent. */
  final @Nullable Throwable earlierFailure() {
    return chain != null && chain.failure != null ? chain.failure : group().reasonToSkip();
  }

  @Override
  public final void skipped(Throwable cause) {
    Completion in = transaction;
    Throwable known = in == null ? null : in.broken() != null ? in.broken() : in.serverFailure();
    fail(skip(causeOfSkip(known == null ? cause : known)));
  }

  private Throwable causeOfSkip(Throwable otherwise) {
    return Objects.requireNonNullElse(earlierFailure(), otherwise);
  }

  // Parents and children.

  final <C extends SqlMember<?, ?>> C asChild(C child) {
    ((SqlMember<?, ?>) child).parent = this;
    return child;
  }

  @Override
  public Submission<T> submit() {
    if (parent == null) {
      // The driver's own operations have no SQL yet.
      return session.settings.observer() == null || scanned.text().isEmpty()
          ? super.submit()
          : submitObserved();
    }
    requireUnsubmitted();
    parent.adopt(this);
    markSubmitted(null);
    return this;
  }

  private Submission<T> submitObserved() {
    requireUnsubmitted();
    int size = Math.max(0, batchSize());
    observation = Observation.start(session.settings, scanned.text(), size);
    try {
      return super.submit();
    } catch (RuntimeException refused) {
      endObservation(refused);
      throw refused;
    }
  }

  private void endObservation(@Nullable Throwable failure) {
    if (observation != null) {
      observation.end(failure);
    }
  }

  /** Whether a child may be submitted now. */
  boolean takesChild(SqlMember<?, ?> child) {
    return !isSubmitted();
  }

  private void adopt(SqlMember<?, ?> child) {
    if (!takesChild(child) || (isSubmitted() && child.timeoutNanos > 0)) {
      throw new IllegalStateException(
          "Too late: submit a result's operation, and set any timeout, before its parent.");
    }
    if (children.isEmpty()) {
      children = new ArrayList<>();
    }
    if (!isSubmitted()) {
      group()
          .admission
          .post(
              () -> {
                session.ledger.addOrphan(child);
                session.scheduler.advance();
              });
    }
    children.add(child);
  }

  @Override
  public void run() {
    if (!children.isEmpty()) {
      children.forEach(session.ledger::removeOrphan);
    }
    super.run();
  }

  final List<SqlMember<?, ?>> children() {
    return children;
  }

  @Override
  void seal() {
    super.seal();
    // The server runs them as one, so the shortest timeout holds for all.
    for (SqlMember<?, ?> child : children) {
      if (child.timeoutNanos > 0 && (timeoutNanos == 0 || child.timeoutNanos < timeoutNanos)) {
        timeoutNanos = child.timeoutNanos;
      }
    }
  }

  @Override
  final CompletableFuture<Boolean> tryCancel() {
    if (parent == null) {
      return super.tryCancel();
    }
    return parent.isSubmitted() ? parent.tryCancel() : CompletableFuture.completedFuture(false);
  }

  @Override
  void announce() {
    Throwable failure = failure();
    endObservation(failure);
    for (SqlMember<?, ?> child : children) {
      if (failure != null && !child.isResolved()) {
        child.revise(null, failure, false);
      }
      session.ledger.release(child);
    }
    super.announce();
  }

  /** The SQL, and never a parameter's value. */
  @Override
  public String toString() {
    return "operation: " + scanned.text();
  }
}
