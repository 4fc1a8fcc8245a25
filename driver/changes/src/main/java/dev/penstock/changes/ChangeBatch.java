package dev.penstock.changes;

import java.time.Instant;
import java.util.List;

/**
 * A committed transaction, or a part of a large one or of the snapshot. It stays valid, and may be
 * shared among threads.
 */
public interface ChangeBatch {
  /** At least one change and at most 1,000, in order. */
  List<Change> changes();

  /**
   * Whether a transaction begins here. If the one before has had no last batch, it was cut short by
   * a lost connection. Discard what came of it, since it comes again.
   */
  boolean isFirst();

  /** Whether its transaction ends here. */
  boolean isLast();

  /** Where the stream stands once the last batch of this transaction has been handled. */
  ChangePosition position();

  /** When the transaction committed, or when the snapshot was taken, by the server's clock. */
  Instant commitTime();

  /** Whether it belongs to the snapshot, which nothing follows until it has been confirmed. */
  boolean isSnapshot();

  /**
   * Says that this batch and all before it have been handled, so that the server may forget the
   * transactions that have ended by here. It does not block, and any thread may call it.
   */
  void confirm();
}
