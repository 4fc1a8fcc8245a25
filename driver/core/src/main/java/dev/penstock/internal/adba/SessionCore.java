package dev.penstock.internal.adba;

import dev.penstock.internal.engine.Engine;
import dev.penstock.internal.engine.Mailbox;
import dev.penstock.internal.engine.Stage;
import dev.penstock.internal.engine.WorkLimit;
import dev.penstock.internal.settings.SessionSettings;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import jdk.incubator.sql2.Session.Lifecycle;
import org.jspecify.annotations.Nullable;

/**
 * The parts of one session. All its work runs in its mailbox: on the thread of whoever posts to it
 * until it has a connection, and on that connection's network thread from then on.
 */
final class SessionCore implements Stage.Owner {
  final Mailbox mailbox = new Mailbox(Mailbox.CALLER);
  final LifecycleTracker lifecycle = new LifecycleTracker();
  final Completions transactions = new Completions(this);
  final Ledger ledger = new Ledger(transactions);
  final Scheduler scheduler = new Scheduler(this, ledger, transactions);
  final Attachment attachment = new Attachment(this);
  final SessionSettings settings;
  final Engine engine;

  private final PenstockDataSource dataSource;
  private final PenstockSession root;

  /** Where stages complete, if the application named an executor. */
  private final @Nullable Mailbox completions;

  SessionCore(PenstockDataSource dataSource, Engine engine, SessionSettings settings) {
    this.dataSource = dataSource;
    this.engine = engine;
    this.settings = settings;
    Executor executor = settings.executor();
    completions = executor == null ? null : new Mailbox(executor);
    root = new PenstockSession(this, newAdmission());
  }

  PenstockSession root() {
    return root;
  }

  Admission newAdmission() {
    return new Admission(mailbox, new WorkLimit(settings, () -> {}));
  }

  boolean completesInPlace() {
    return completions == null;
  }

  void complete(Runnable completion) {
    if (completions == null) {
      completion.run();
    } else {
      completions.execute(completion);
    }
  }

  @Override
  public boolean needsThisThread() {
    return mailbox.isRunningOnThisThread()
        || (completions != null && completions.isRunningOnThisThread())
        || attachment.needsThisThread();
  }

  /** Runs a task in the mailbox later, and then lets the scheduler act on it. */
  Future<?> after(Duration delay, Runnable task) {
    return engine.clock.after(
        delay,
        () ->
            mailbox.execute(
                () -> {
                  task.run();
                  scheduler.advance();
                }));
  }

  /** Changes the state from inside the mailbox, and tells the listeners at once. */
  void changeLifecycle(UnaryOperator<Lifecycle> transition) {
    if (lifecycle.change(transition) && lifecycle.state() == Lifecycle.CLOSED) {
      dataSource.onSessionClosed();
    }
    notifyListeners();
  }

  void notifyListeners() {
    lifecycle.notifyListeners(root, root.log());
  }

  /** Completes the session's own stage, once the last of its members has had its turn. */
  void end(@Nullable Throwable failure) {
    if (!root.isResolved()) {
      if (failure != null) {
        root.onStopped(failure);
      }
      root.conclude();
      ledger.release(root);
      // Behind the close operation's stage, so that the JVM waits for its callbacks too.
      mailbox.execute(() -> complete(() -> dataSource.forget(root)));
    }
  }
}
