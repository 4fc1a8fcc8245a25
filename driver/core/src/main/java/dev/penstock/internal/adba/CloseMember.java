package dev.penstock.internal.adba;

import dev.penstock.internal.net.Connection;
import dev.penstock.internal.protocol.Command;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Request;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.Session.Lifecycle;
import org.jspecify.annotations.Nullable;

/** Closes the session once its earlier work is done, and gives its connection back. */
final class CloseMember extends Member<@Nullable Void, Operation<@Nullable Void>>
    implements Operation<@Nullable Void> {
  private final ClientTimer timer = new ClientTimer();

  CloseMember(PenstockSession session) {
    super(session);
  }

  @Override
  Role role() {
    return Role.CLOSE;
  }

  @Override
  boolean spendsCredit() {
    return false;
  }

  @Override
  void seal() {
    group().admission.close();
    session.lifecycle.change(Lifecycle::close);
  }

  @Override
  public void run() {
    session.notifyListeners();
    if (!session.attachment.wasRequested()) {
      session.attachment.onLost(
          Failures.of(Failures.NO_CONNECTION, "The session was closed before it was attached."));
    }
    super.run();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  void start() {
    Connection connection = session.scheduler.connection();
    // Like a bare end operation, a commit here is skipped after a failure that nothing caught.
    boolean mayCommit =
        session.settings.commitOnClose() && (chain == null || chain.failure == null);
    boolean commit = session.transactions.end(mayCommit);
    if (connection == null) {
      String message = "Nothing was committed on close: the connection had been lost.";
      boolean lostWork = commit && transaction != null && transaction.begun;
      finish(lostWork ? Failures.of(Failures.CONNECTION_LOST, message) : null);
      return;
    }
    timer.start(this, limit -> expire());
    if (!commit || !connection.mayBeInTransaction()) {
      session.attachment.release(connection, () -> finish(null));
      return;
    } else if (connection.isBusy()) {
      String message =
          "Nothing was committed on close: a statement that timed out is still running.";
      onCommitted(connection, Failures.of(Failures.CANCELLED, message));
      return;
    }
    Command command = Command.of("COMMIT", Request.Form.SCRIPT, Request.Scope.ALONE);
    command.done().whenComplete((done, failure) -> onCommitted(connection, failure));
    connection.send(command);
  }

  private void onCommitted(Connection connection, @Nullable Throwable failure) {
    Throwable outcome = failure == null ? null : TransactionEnd.describeFailedCommit(failure);
    if (connection.isOpen()) {
      session.attachment.release(connection, () -> finish(outcome));
    } else {
      finish(outcome);
    }
  }

  private void expire() {
    if (!isResolved()) {
      session.attachment.giveUp(Failures.of(Failures.CANCELLED, "Closing ran past its timeout."));
    }
  }

  private void finish(@Nullable Throwable failure) {
    timer.cancel();
    session.attachment.onClosed();
    if (failure == null) {
      succeed(null);
    } else {
      fail(failure);
    }
    session.scheduler.advance();
  }

  @Override
  public String toString() {
    return "close operation";
  }
}
