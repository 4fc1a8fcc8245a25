package dev.penstock.changes;

import java.time.Instant;

/**
 * A committed transaction, or the snapshot. Its changes are read from the server as they are
 * iterated over, so that can be done once, and only until the handler returns.
 *
 * <p>If the connection is lost or the stream closed midway, the iterator throws. Let that pass
 * through the handler: the transaction then comes again from its start.
 */
public interface ChangeTransaction extends Iterable<Change> {
  /** Where the stream stands once this transaction has been handled. */
  ChangePosition position();

  /** When it committed, or when the snapshot was taken, by the server's clock. */
  Instant commitTime();

  /** Whether it is the snapshot: a truncate of all tables, and an insert for each existing row. */
  boolean isSnapshot();
}
