package dev.penstock.changes.internal;

import dev.penstock.changes.ChangePosition;
import org.jspecify.annotations.Nullable;

/**
 * What a stream has delivered, and what its consumer has confirmed. It outlives connections.
 * Thread-safe.
 */
final class Progress {
  /** Where a new connection starts. Null leaves that to the slot. */
  private @Nullable ChangePosition resumeAfter;

  /** Transactions are numbered as they are delivered. */
  private long delivered;

  private long confirmed;
  private long confirmedLsn;

  /** How far this connection's server has read its log without finding anything more to send. */
  private long scannedLsn;

  /**
   * The furthest that the slot can be unless somebody else has moved it, or 0 before it is seen.
   */
  private long slotLimit;

  private volatile Runnable onAdvance = () -> {};

  Progress(@Nullable ChangePosition after) {
    resumeAfter = after;
  }

  /** What an earlier server scanned may be missing from this one's log. */
  synchronized void onConnection(Runnable listener) {
    scannedLsn = 0;
    onAdvance = listener;
  }

  /** A snapshot replaces all that came before it, and no slot but its own can follow it. */
  synchronized void onSnapshot() {
    slotLimit = -1;
    resumeAfter = null;
    confirmed = delivered;
    confirmedLsn = 0;
  }

  synchronized void onSnapshotConfirmed() {
    slotLimit = confirmedLsn;
  }

  synchronized @Nullable ChangePosition resumeAfter() {
    return resumeAfter;
  }

  /** The consumer has been given all of a transaction. Returns its number. */
  synchronized long onDelivered(ChangePosition position) {
    resumeAfter = position;
    return ++delivered;
  }

  /** Confirms a transaction, and all before it. */
  void confirm(long number, long endLsn) {
    synchronized (this) {
      if (number <= confirmed) {
        return;
      }
      confirmed = number;
      confirmedLsn = endLsn;
    }
    onAdvance.run();
  }

  void onScanned(long lsn) {
    synchronized (this) {
      scannedLsn = Math.max(scannedLsn, lsn);
    }
    onAdvance.run();
  }

  synchronized boolean isSettled() {
    return confirmed == delivered;
  }

  /** What the server may forget. Going beyond the last transaction frees a quiet table's log. */
  synchronized long report() {
    long safe = isSettled() ? Math.max(confirmedLsn, scannedLsn) : confirmedLsn;
    slotLimit = Math.max(slotLimit, safe);
    return safe;
  }

  /**
   * Whether the slot can have come to an offset by this stream's doing. The first one found can.
   */
  synchronized boolean accepts(long slotLsn) {
    slotLimit = slotLimit == 0 ? slotLsn : slotLimit;
    return slotLsn <= slotLimit;
  }
}
