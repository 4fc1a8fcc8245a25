package dev.penstock.internal.adba;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.common.Use;
import dev.penstock.internal.engine.Lease;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import jdk.incubator.sql2.Session.Lifecycle;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;

/** A session's hold on its connection, from borrowing it to losing it or giving it back. */
final class Attachment implements Lease.Listener {
  private final SessionCore session;
  private @Nullable AttachMember operation;
  private volatile @Nullable Lease lease;
  private boolean releasing;
  private boolean aborting;
  private boolean ended;

  Attachment(SessionCore session) {
    this.session = session;
  }

  void attach(AttachMember attach) {
    operation = attach;
    Lease asked =
        session.engine.lease(Use.SESSION, session.settings, session.mailbox).listener(this);
    lease = asked;
    asked.enqueue(() -> onLent(asked));
    asked.acquire();
  }

  /** Whether waiting on this thread could keep the session from running. Any thread may ask. */
  boolean needsThisThread() {
    Lease held = lease;
    return held == null ? Lease.isOnSharedThread() : held.needsThisThread();
  }

  boolean wasRequested() {
    return operation != null;
  }

  private void onLent(Lease lent) {
    if (ended || !lent.isOpen()) {
      return;
    } else if (session.settings.custom().isEmpty()) {
      onConfigured(lent);
    } else {
      configure(lent, session.settings.custom());
    }
  }

  /** Lets the application's own properties run operations ahead of all other work. */
  private void configure(Lease lent, Map<SessionProperty, @Nullable Object> properties) {
    ApiGroup<@Nullable Object, @Nullable Object> setUp =
        new ApiGroup<>(session, null, session.newAdmission(), true) {
          @Override
          void announce() {
            Throwable failure = failure();
            if (failure != null) {
              session.mailbox.execute(() -> onConfigurationFailed(failure));
            } else if (!ended) {
              onConfigured(lent);
            }
          }
        };
    setUp.markSubmitted(null);
    session.scheduler.run(setUp, lent);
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

  private void onConfigured(Lease lent) {
    session.changeLifecycle(Lifecycle::attach);
    if (operation != null) {
      operation.settle(null);
    }
    session.scheduler.run(session.root(), lent);
    session.scheduler.advance();
  }

  void abort() {
    aborting = true;
    giveUp(Failures.of(Failures.NO_CONNECTION, "The session was aborted."));
  }

  /** Ends the session now, whatever it is doing. */
  void giveUp(PenstockException cause) {
    if (lease != null && !lease.isReleased() && lease.loss() == null) {
      lease.abortNow(cause);
    } else {
      releasing = false;
      onLost(cause);
      onProgress();
    }
  }

  @Override
  public void onLost(PenstockException cause) {
    if (!ended && !releasing) {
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
  void release(Runnable then) {
    Lease held = Objects.requireNonNull(lease);
    releasing = session.scheduler.lease() != null;
    session.scheduler.disconnect();
    if (held.isBusy()) {
      held.abortNow(
          Failures.of(
              Failures.NO_CONNECTION,
              "The session was closed while a statement that timed out was running."));
    }
    held.inTurn(() -> held.release(() -> session.mailbox.execute(then)));
  }

  @Override
  public boolean hasWork() {
    return unstarted().findAny().isPresent();
  }

  @Override
  public void unblock(PenstockException failure) {
    unstarted().forEach(member -> member.failStage(Failures.asCertain(failure, null)));
  }

  /**
   * The members that have yet to start. Read from another thread, while the session's own is
   * parked.
   */
  private Stream<Member<?, ?>> unstarted() {
    Stream<Member<?, ?>> arriving =
        session
            .mailbox
            .pending()
            .flatMap(
                task -> task instanceof Member<?, ?> member ? Stream.of(member) : Stream.empty());
    return Stream.concat(arriving, session.root().waiting.toList().stream())
        .flatMap(Member::withMembers)
        .filter(member -> member.role() != Member.Role.CLOSE);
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
