package dev.penstock.internal.adba;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.pool.Use;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.settings.SessionSettings;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import jdk.incubator.sql2.Session.Lifecycle;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;

/** A session's hold on its connection, from borrowing it to losing it or giving it back. */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
final class Attachment implements Connection.Listener {
  private final SessionCore session;
  private @Nullable AttachMember operation;
  private @Nullable CompletableFuture<Connection> loan;
  private boolean aborting;
  private boolean ended;

  Attachment(SessionCore session) {
    this.session = session;
  }

  void attach(AttachMember attach) {
    operation = attach;
    borrow();
  }

  boolean wasRequested() {
    return operation != null;
  }

  private void borrow() {
    SessionSettings settings = session.settings;
    loan =
        session.pool.acquire(
            settings.connection(), Use.SESSION, settings.fresh(), settings.acquireTimeout());
    loan.whenComplete(
        (connection, failure) -> {
          if (failure == null) {
            session.mailbox.moveTo(connection.loop());
            session.mailbox.execute(() -> onLent(connection));
          } else {
            session.mailbox.execute(() -> giveUp((PenstockException) failure));
          }
        });
  }

  private void onLent(Connection connection) {
    if (ended) {
      session.pool.release(connection);
    } else if (!connection.isOpen()) {
      borrow();
    } else {
      connection.setListener(this);
      if (session.settings.custom().isEmpty()) {
        onConfigured(connection);
      } else {
        configure(connection, session.settings.custom());
      }
    }
  }

  /** Lets the application's own properties run operations ahead of all other work. */
  private void configure(Connection connection, Map<SessionProperty, @Nullable Object> properties) {
    ApiGroup<@Nullable Object, @Nullable Object> setUp =
        new ApiGroup<>(session, null, session.newAdmission(), true) {
          @Override
          void announce() {
            Throwable failure = failure();
            if (failure != null) {
              session.mailbox.execute(() -> onConfigurationFailed(failure));
            } else if (!ended) {
              onConfigured(connection);
            }
          }
        };
    setUp.markSubmitted(null);
    session.scheduler.run(setUp, connection);
    try {
      properties.forEach((property, value) -> property.configureOperation(setUp, value));
      setUp.close();
    } catch (Throwable thrown) {
      onConfigurationFailed(thrown);
    }
  }

  private void onConfigurationFailed(Throwable failure) {
    String message = "A session property failed to configure the session: " + failure;
    giveUp(
        failure instanceof PenstockException reported
            ? reported
            : Failures.of(Failures.CANNOT_CONNECT, message, null, failure));
  }

  private void onConfigured(Connection connection) {
    session.changeLifecycle(Lifecycle::attach);
    if (operation != null) {
      operation.settle(null);
    }
    session.scheduler.run(session.root(), connection);
    session.scheduler.advance();
  }

  void abort() {
    aborting = true;
    giveUp(Failures.of(Failures.NO_CONNECTION, "The session was aborted."));
  }

  /** Ends the session now, whatever it is doing. */
  void giveUp(PenstockException cause) {
    Connection connection = session.scheduler.connection();
    if (connection != null) {
      connection.abort(cause);
    } else {
      if (loan != null) {
        loan.completeExceptionally(cause);
      }
      onLost(cause);
      onProgress();
    }
  }

  @Override
  public void onLost(PenstockException cause) {
    if (!ended) {
      ended = true;
      session.scheduler.stop(cause, aborting);
      session.changeLifecycle(Lifecycle::closed);
      if (operation != null) {
        operation.settle(cause);
      }
    }
  }

  @Override
  public void onProgress() {
    session.scheduler.advance();
  }

  /** Gives the connection back, and runs the task in the mailbox once it has been reset. */
  void release(Connection connection, Runnable then) {
    session.scheduler.disconnect();
    session.pool.release(connection).thenRun(() -> session.mailbox.execute(then));
  }

  /** The session has closed in good order. */
  void onClosed() {
    if (!ended) {
      session.changeLifecycle(Lifecycle::closed);
      session.ledger.refuseOrphans(
          Outcome.skip(
              new IllegalStateException("Its group or parent operation was never submitted.")));
      session.end(null);
      ended = true;
    }
  }
}
