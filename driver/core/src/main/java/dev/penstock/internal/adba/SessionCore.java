package dev.penstock.internal.adba;

import dev.penstock.internal.front.Backlog;
import dev.penstock.internal.front.Mailbox;
import dev.penstock.internal.front.Stage;
import dev.penstock.internal.net.EventLoop;
import dev.penstock.internal.pool.Pool;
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
  final Transactions transactions = new Transactions(this);
  final Ledger ledger = new Ledger(transactions);
  final Scheduler scheduler = new Scheduler(this, ledger, transactions);
  final Attachment attachment = new Attachment(this);
  final SessionSettings settings;
  final Pool pool;

  private final PenstockDataSource dataSource;
  private final PenstockSession root;

  /** Where stages complete, if the application named an executor. */
  private final @Nullable Mailbox completions;

  SessionCore(PenstockDataSource dataSource, Pool pool, SessionSettings settings) {
    this.dataSource = dataSource;
    this.pool = pool;
    this.settings = settings;
    Executor executor = settings.executor();
    completions = executor == null ? null : new Mailbox(executor);
    root = new PenstockSession(this, newAdmission());
  }

  PenstockSession root() {
    return root;
  }

  Admission newAdmission() {
    return new Admission(
        mailbox, new Backlog(settings.maxQueuedOperations(), settings.maxQueuedBytes()));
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
        || (mailbox.executor() instanceof EventLoop loop
            ? loop.wouldStall()
            : EventLoop.isOnSharedLoop());
  }

  /** Runs a task in the mailbox later, and then lets the scheduler act on it. */
  Future<?> after(Duration delay, Runnable task) {
    return pool.workers()
        .after(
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
