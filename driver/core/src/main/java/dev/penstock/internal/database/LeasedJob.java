package dev.penstock.internal.database;

import dev.penstock.internal.pool.Use;
import org.jspecify.annotations.Nullable;

/** A request on a {@link Lease}. It is never sent again out of its order. */
public abstract class LeasedJob extends Job<Void> {
  private final Lease lease;
  private final long size;

  /**
   * Creates a job.
   *
   * @param size roughly how many bytes its parameters hold
   */
  protected LeasedJob(Lease lease, String sql, long size) {
    super(lease.session.engine, sql);
    this.lease = lease;
    this.size = size;

    owner = lease.session;
  }

  /** Called exactly once, whether it was sent or not. */
  protected abstract void onEnd(@Nullable Throwable failure);

  /** While the answer is no, the connection is not read. */
  protected boolean hasRoom() {
    return true;
  }

  @Override
  public final boolean readyForRow() {
    boolean ready = hasRoom();
    if (!ready) {
      lease.setWaitsForUser(true);
    }
    return ready;
  }

  @Override
  final Use use() {
    return Use.SESSION;
  }

  @Override
  final long size() {
    return size;
  }

  /** Behind another job it changes nothing, as that one may be waiting for its reader. */
  @Override
  final void onStart(Lane on) {
    if (on.inFlight.isEmpty()) {
      lease.setWaitsForUser(false);
    }
  }

  @Override
  final @Nullable Void value() {
    return null;
  }

  @Override
  final void deliver(@Nullable Void none, @Nullable Throwable failure) {
    if (isSent()) {

      lease.setWaitsForUser(lane().inFlight.isEmpty());
    }
    onEnd(failure);
  }
}
