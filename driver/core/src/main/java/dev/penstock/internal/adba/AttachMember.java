package dev.penstock.internal.adba;

import dev.penstock.internal.common.Failures;
import jdk.incubator.sql2.Operation;
import org.jspecify.annotations.Nullable;

/** Borrows the session's connection. It takes no turn, because every turn waits for it. */
final class AttachMember extends Member<@Nullable Void, Operation<@Nullable Void>>
    implements Operation<@Nullable Void> {
  private final ClientTimer timer = new ClientTimer();

  AttachMember(PenstockSession session) {
    super(session);
  }

  @Override
  Role role() {
    return Role.BARRIER;
  }

  @Override
  void seal() {
    super.seal();
    session.root().onAttachSubmitted();
  }

  @Override
  public void run() {
    started = true;
    session.root().watchCondition();
    start();
  }

  @Override
  void start() {
    timer.start(this, limit -> stop("The session was not attached within " + limit));
    session.attachment.attach(this);
  }

  @Override
  boolean interrupt() {
    session.mailbox.execute(() -> stop("The attach was cancelled"));
    return true;
  }

  private void stop(String why) {
    if (!isResolved()) {
      session.attachment.giveUp(Failures.of(Failures.CANCELLED, why + "."));
    }
  }

  void settle(@Nullable Throwable failure) {
    timer.cancel();
    revise(null, failure, false);
    publish();
  }

  @Override
  public String toString() {
    return "attach operation";
  }
}
