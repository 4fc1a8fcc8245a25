package dev.penstock.internal.adba;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.front.Observation;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.net.Durations;
import dev.penstock.internal.protocol.CommandTag;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Request;
import dev.penstock.internal.sql.Sql;
import java.time.Duration;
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
 * A member that is a request to the server. It may instead be the child of one, and then receives
 * one of its parent's results.
 */
abstract class SqlMember<T extends @Nullable Object, S> extends Member<T, S> implements Request {
  private final String sql;
  private final Sql scanned;
  private @Nullable SqlMember<?, ?> parent;
  private List<SqlMember<?, ?>> children = Collections.emptyList();
  private @Nullable Throwable defect;
  private @Nullable Observation observation;

  /** What went wrong on the client while results arrived. It is reported once they end. */
  private @Nullable Throwable spoiled;

  SqlMember(Group<?, ?> group, String sql) {
    super(group);
    if (sql == null) {
      throw new IllegalArgumentException("The SQL is null.");
    }
    this.sql = sql;
    scanned = Sql.of(sql);
    defect = Failures.inSql(sql);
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
    Connection connection = Objects.requireNonNull(session.scheduler.connection());
    session.transactions.send(this, connection);
  }

  @Override
  boolean mayEndTransaction() {
    return form() == Form.SCRIPT || scanned.controlsTransaction();
  }

  @Override
  boolean interrupt() {
    Connection connection = session.scheduler.connection();
    boolean accepted = connection != null && connection.cancel(this);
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

  // The request.

  @Override
  public String sql() {
    return sql;
  }

  @Override
  public final Sql scanned() {
    String text = sql();
    return text.equals(sql) ? scanned : Sql.of(text);
  }

  @Override
  public Scope scope() {
    // COMMIT and its like need a Sync, whose answer says whether the transaction is still open.
    return transaction == null || (form() == Form.STATEMENT && mayEndTransaction())
        ? Scope.ALONE
        : Scope.TRANSACTION;
  }

  @Override
  public int timeoutMillis() {
    return Durations.toTimeoutMillis(timeoutNanos);
  }

  @Override
  public void onCommandComplete(CommandTag tag) {
    if (observation != null) {
      observation.addRows(tag.getCount());
    }
  }

  @Override
  public final void onNotice(Map<Character, String> fields) {
    log().log(Level.FINE, () -> "Notice: " + fields.get('M'));
  }

  @Override
  public final void onSuccess() {
    if (isResolved()) {
      return;
    } else if (transaction != null && !sql().isEmpty()) {
      transaction.serverFailure = null;
    }
    checkTransaction();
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

  @Override
  public void onFailure(RuntimeException failure) {
    checkTransaction();
    Transaction in = transaction;
    if (in != null && isSkip(failure, in)) {
      fail(skip(causeOfSkip(in.serverFailure == null ? failure : in.serverFailure)));
      return;
    } else if (in != null) {
      in.serverFailure = failure; // a batch that fails on the client makes the server fail too
    }
    if (failure instanceof PenstockException) {
      fail(failure);
    } else {
      failOnClient(failure);
    }
  }

  private void checkTransaction() {
    if (transaction != null && !isResolved() && mayEndTransaction()) {
      session.transactions.checkStillOpen(scanned);
    }
  }

  /** A failed transaction refuses a statement with 25P02, unless it finds another fault first. */
  private boolean isSkip(RuntimeException failure, Transaction in) {
    boolean lost = failure instanceof PenstockException reported && reported.mayHaveRun();
    return Failures.hasState(failure, Failures.TRANSACTION_FAILED)
        || (in.serverFailure != null && !lost && earlierFailure() != null);
  }

  /** A failure that would have skipped it, had that been known when it was sent. */
  final @Nullable Throwable earlierFailure() {
    return chain != null && chain.failure != null ? chain.failure : group().reasonToSkip();
  }

  @Override
  public final void onDropped(PenstockException cause) {
    Transaction in = transaction;
    Throwable known = in == null ? null : in.broken != null ? in.broken : in.serverFailure;
    fail(skip(causeOfSkip(known == null ? cause : known)));
  }

  private Throwable causeOfSkip(Throwable otherwise) {
    return Objects.requireNonNullElse(earlierFailure(), otherwise);
  }

  @Override
  public void onOverdue() {
    stopWaitingForDemand();
    failOnClient(
        Failures.uncertain(
            Failures.OUTCOME_UNKNOWN,
            "The server did not answer within the timeout of %s, so the outcome is unknown."
                .formatted(Duration.ofNanos(timeoutNanos)),
            sql,
            null));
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
      return session.settings.observer() == null || sql.isEmpty()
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
    int size = form() == Form.BATCH ? Math.max(0, batchSize()) : 0;
    observation = Observation.start(session.settings, sql, size);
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
    return "operation: " + sql;
  }
}
