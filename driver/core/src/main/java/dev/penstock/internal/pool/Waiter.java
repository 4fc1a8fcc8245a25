package dev.penstock.internal.pool;

import dev.penstock.internal.common.Durations;
import dev.penstock.internal.common.Use;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.net.ConnectionSettings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One wish for a connection. Those that began to wait first are served first. */
public final class Waiter implements Comparable<Waiter> {
  final Borrower borrower;
  final ConnectionSettings settings;
  final Use use;
  final boolean fresh;
  final long patience;
  final long since;

  /** When the work that has its connection began to wait. Its borrower may correct this. */
  public volatile long workSince;

  /** Orders those that began at the same time. */
  long turn;

  /** The connection that is being opened for it. It takes another that comes back sooner. */
  @Nullable Connection opening;

  /**
   * Creates a wish.
   *
   * @param fresh whether the connection must be newly opened
   * @param patience how long it waits while the queue does not move
   * @param since when its work began to wait, by the pool's clock
   */
  public Waiter(
      Borrower borrower,
      ConnectionSettings settings,
      Use use,
      boolean fresh,
      Duration patience,
      long since) {
    this.borrower = borrower;
    this.settings = settings;
    this.use = use;
    this.fresh = fresh;
    this.patience = Durations.toNanos(patience);
    this.since = since;
    workSince = since;
  }

  public long since() {
    return since;
  }

  @Override
  public int compareTo(Waiter other) {
    return since == other.since ? Long.compare(turn, other.turn) : Long.signum(since - other.since);
  }
}
