package dev.penstock.internal.pool;

import dev.penstock.internal.net.Connection;
import dev.penstock.internal.net.ConnectionSettings;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Who is waiting for a connection, and whose turn it is. Not thread-safe. */
final class Waiters {
  /** One wish for a connection. */
  static final class Waiter {
    final CompletableFuture<Connection> loan = new CompletableFuture<>();
    final ConnectionSettings settings;
    final Use use;
    final boolean fresh;
    private final long turn;

    private Waiter(ConnectionSettings settings, Use use, boolean fresh, long turn) {
      this.settings = settings;
      this.use = use;
      this.fresh = fresh;
      this.turn = turn;
    }
  }

  /** Those for whom a connection is being opened. They take one that comes back sooner. */
  final Set<Waiter> dialling = new LinkedHashSet<>();

  private final Set<Waiter> borrowers = new LinkedHashSet<>();

  /** Those who want to share. They pass the others when only the one kept back is left. */
  private final Set<Waiter> sharers = new LinkedHashSet<>();

  private long turns;

  Waiter add(ConnectionSettings settings, Use use, boolean fresh) {
    Waiter waiter = new Waiter(settings, use, fresh, turns++);
    queueOf(waiter).add(waiter);
    return waiter;
  }

  boolean isQueued(Waiter waiter) {
    return queueOf(waiter).contains(waiter);
  }

  /** Returns whether it was still queued. */
  boolean remove(Waiter waiter) {
    return queueOf(waiter).remove(waiter);
  }

  /** Takes out the one whose turn it is, if any. */
  @Nullable Waiter next(boolean onlySharers) {
    Waiter next = sharers.isEmpty() ? null : sharers.iterator().next();
    Waiter rival = onlySharers || borrowers.isEmpty() ? null : borrowers.iterator().next();
    if (rival != null && (next == null || rival.turn < next.turn)) {
      next = rival;
    }
    if (next != null) {
      remove(next);
    }
    return next;
  }

  /** How many are queued for a connection to themselves. */
  int borrowers() {
    return borrowers.size();
  }

  /** How many more are waiting for theirs to open. */
  int diallingBorrowers() {
    return (int) dialling.stream().filter(waiter -> waiter.use != Use.SHARED).count();
  }

  private Set<Waiter> queueOf(Waiter waiter) {
    return waiter.use == Use.SHARED ? sharers : borrowers;
  }
}
