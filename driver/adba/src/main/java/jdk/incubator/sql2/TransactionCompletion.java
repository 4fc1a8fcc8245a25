package jdk.incubator.sql2;

/** The thread-safe choice of how a transaction ends: by commit, unless marked rollback-only. */
public interface TransactionCompletion {
  /** Makes the transaction roll back. Returns false if it is too late, as COMMIT has been sent. */
  boolean setRollbackOnly();

  /** Tells whether the transaction is marked to roll back. */
  boolean isRollbackOnly();
}
