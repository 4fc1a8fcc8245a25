package dev.penstock.internal.adba;

import dev.penstock.internal.engine.Mailbox;
import dev.penstock.internal.engine.WorkLimit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A session's front door, and the only part of it that callers' threads share. Its lock puts their
 * submissions in one order, and guards the settings of groups.
 */
final class Admission {
  private static final int CREDITS = 1024;

  private final Mailbox mailbox;
  final WorkLimit backlog;
  private @Nullable Credits credits;

  /** The transaction that a submission made now belongs to. */
  private @Nullable Completion transaction;

  /** The last submission, if the queue refused it. */
  private @Nullable Member<?, ?> refused;

  private volatile boolean closed;

  Admission(Mailbox mailbox, WorkLimit backlog) {
    this.mailbox = mailbox;
    this.backlog = backlog;
  }

  void requireOpen() {
    if (closed) {
      throw new IllegalStateException("The session is closed. Get a new one from the DataSource.");
    }
  }

  /** To be called under the lock, with the submission that shuts the door. */
  void close() {
    closed = true;
  }

  void submit(Member<?, ?> member) {
    boolean admitted = true;
    synchronized (this) {
      Credits charged = member.spendsCredit() ? credits : null;
      member.requireUnsubmitted();
      if (charged != null) {
        requireOpen();
        charged.require();
      }
      member.submittedIn = transaction;
      member.seal();
      if (charged != null) {
        charged.spend();
      }
      member.markSubmitted(charged);
      long size = Math.min(member.queuedSize(), Integer.MAX_VALUE);
      if (size < 0 || backlog.tryAdd(size)) {
        member.backlogBytes = (int) size;
        refused = null;
        mailbox.add(member);
      } else {
        admitted = false;
        refuse(member);
      }
    }
    mailbox.signal();
    if (!admitted) {
      member.announce();
    }
  }

  /**
   * A refused member still takes its place, so that what depends on it is skipped. One stands for a
   * whole run of them, or the queue would have no bound after all.
   */
  private void refuse(Member<?, ?> member) {
    member.withdraw(backlog.full());
    if (refused == null || refused.group != member.group || refused.submittedIn != transaction) {
      mailbox.add(member);
    }
    refused = member;
  }

  /** Posts a task that will run ahead of the session's close. */
  void post(Runnable task) {
    synchronized (this) {
      requireOpen();
      mailbox.add(task);
    }
    mailbox.signal();
  }

  synchronized Completion openTransaction() {
    requireOpen();
    if (transaction == null) {
      transaction = new Completion(this);
    }
    return transaction;
  }

  synchronized void requireUnended(Completion ending) {
    if (ending != transaction) {
      throw new IllegalStateException(
          "That transaction has already been ended. Call transactionCompletion() for a new one.");
    }
  }

  /** To be called under the lock, with the submission that ends it. */
  void endTransaction(Completion ending) {
    requireUnended(ending);
    transaction = null;
  }

  void requestHook(LongConsumer hook) {
    Credits granted = new Credits(hook);
    synchronized (this) {
      requireOpen();
      if (credits != null) {
        throw new IllegalStateException("The session already has a request hook.");
      }
      credits = granted;
    }
    granted.grant(CREDITS);
  }
}
