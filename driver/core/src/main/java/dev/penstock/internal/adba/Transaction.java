package dev.penstock.internal.adba;

import jdk.incubator.sql2.TransactionCompletion;
import org.jspecify.annotations.Nullable;

/** One transaction. The scheduler owns its fields; any thread may call its public methods. */
final class Transaction implements TransactionCompletion {
  final Admission admission;

  /** Links the session's direct members, which outside a transaction are independent. */
  final Chain chain = new Chain();

  /** Whether BEGIN has been sent. It leaves with the first statement. */
  boolean begun;

  boolean ended;

  /** Whether a member failed where the server could not see it. */
  boolean doomed;

  /** How many unfinished members hold user code, which COMMIT must wait for. */
  int userCodeRunning;

  /** Set if BEGIN failed, or the user's SQL ended it. Nothing more of it may run then. */
  @Nullable Throwable broken;

  boolean endedBySql;

  /** What put the transaction into the server's failed state, while it is in it. */
  @Nullable Throwable serverFailure;

  private boolean rollbackOnly;
  private boolean committing;

  Transaction(Admission admission) {
    this.admission = admission;
  }

  @Override
  public synchronized boolean setRollbackOnly() {
    rollbackOnly |= !committing;
    return rollbackOnly;
  }

  @Override
  public synchronized boolean isRollbackOnly() {
    return rollbackOnly;
  }

  /** Decides the outcome to ask for. After a true answer it is too late to set rollback-only. */
  synchronized boolean tryCommit() {
    committing = !rollbackOnly && !doomed && broken == null;
    return committing;
  }
}
