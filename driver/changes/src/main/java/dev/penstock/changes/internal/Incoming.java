package dev.penstock.changes.internal;

import dev.penstock.changes.Change;
import dev.penstock.changes.ChangePosition;
import java.time.Instant;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A transaction or the snapshot, while it is read from the server. For one thread at a time. */
abstract class Incoming {
  final ChangePosition position;
  final Instant commitTime;

  /** What to confirm once it has been handled. It is exact when the last change has been read. */
  long endLsn;

  /** How many bytes have been read for it. */
  long bytes;

  private @Nullable Change ahead;
  private boolean hasEnded;

  Incoming(ChangePosition position, Instant commitTime) {
    this.position = position;
    this.commitTime = commitTime;
    endLsn = position.lsn();
  }

  /** Waits for the next change, or returns null at the end. It is not called after that. */
  abstract @Nullable Change read();

  boolean isSnapshot() {
    return false;
  }

  final boolean hasNext() {
    if (ahead == null && !hasEnded) {
      ahead = read();
      hasEnded = ahead == null;
    }
    return ahead != null;
  }

  final Change next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    Change change = Objects.requireNonNull(ahead);
    ahead = null;
    return change;
  }

  final void skipRest() {
    while (hasNext()) {
      ahead = null;
    }
  }
}
