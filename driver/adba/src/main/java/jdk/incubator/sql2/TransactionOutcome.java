package jdk.incubator.sql2;

/** How a transaction ended. */
public enum TransactionOutcome {
  /** Not known. Penstock fails the end operation instead. */
  UNKNOWN,
  /** Not yet decided. Penstock fails the end operation instead. */
  IN_DOUBT,
  /** Its changes are permanent. */
  COMMIT,
  /** Its changes are undone. */
  ROLLBACK
}
