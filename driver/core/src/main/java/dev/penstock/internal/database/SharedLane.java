package dev.penstock.internal.database;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.net.Connection;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A lane that pipelines the statements of many callers, and tells them how it is doing. */
final class SharedLane extends Lane {
  /** How much longer than a round trip a statement may take before others avoid its lane. */
  private static final long SLACK = TimeUnit.MILLISECONDS.toNanos(4);

  private static final long NOTHING_IN_FLIGHT = Long.MIN_VALUE;

  private final SharedLanes lanes;

  /** The jobs that it has been promised and that have not ended. */
  private final AtomicInteger load = new AtomicInteger();

  private volatile long overdueAt = NOTHING_IN_FLIGHT;
  private long roundTrip;
  private boolean progressed;

  SharedLane(Engine engine, SharedLanes lanes, Connection connection) {
    super(engine, engine.pool, connection);
    this.lanes = lanes;
    roundTrip = connection.roundTripNanos();
  }

  int load() {
    return load.get();
  }

  /** Promises it a job, unless another thread has changed its load meanwhile. */
  boolean reserve(int seenLoad) {
    return load.compareAndSet(seenLoad, seenLoad + 1);
  }

  boolean isOverdue(long now) {
    long due = overdueAt;
    return due != NOTHING_IN_FLIGHT && now - due > 0;
  }

  @Override
  void onSent(Job<?> job) {
    job.since = System.nanoTime();
    if (inFlight.size() == 1) {
      watchOldest();
    }
  }

  @Override
  void onEnded(Job<?> job) {
    if (inFlight.isEmpty() && job.isSent()) {
      roundTrip = Math.min(roundTrip, System.nanoTime() - job.since);
    }
    watchOldest();
    load.decrementAndGet();
    if (!job.isSent()) {
      lanes.onProgress(this); // no reply will follow to prompt it
    }
    progressed = true;
  }

  private void watchOldest() {
    Job<?> oldest = inFlight.peek();
    overdueAt = oldest == null ? NOTHING_IN_FLIGHT : oldest.since + 2 * roundTrip + SLACK;
  }

  @Override
  public void onProgress() {
    if (progressed) {
      progressed = false;
      lanes.onProgress(this);
    }
    super.onProgress();
  }

  /** It was never sent, so another lane can have it. */
  @Override
  void turnAway(Job<?> job, PenstockException cause) {
    lanes.submit(job);
  }

  @Override
  public void onLost(PenstockException cause) {
    super.onLost(cause);
    lanes.onGone(this);
  }

  @Override
  void onReleased() {
    lanes.onGone(this);
  }
}
