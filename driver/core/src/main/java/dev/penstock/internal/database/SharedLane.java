package dev.penstock.internal.database;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.net.Durations;
import dev.penstock.internal.net.EventLoop;
import dev.penstock.internal.pool.Pool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A lane that pipelines the statements of many callers, and tells them how it is doing. */
final class SharedLane extends Lane {
  /** How much longer than a round trip a statement may take before others avoid its lane. */
  private static final long SLACK = TimeUnit.MILLISECONDS.toNanos(4);

  private static final long NOTHING_IN_FLIGHT = Long.MIN_VALUE;

  private final SharedLanes lanes;

  /** The jobs that it has been promised and that have not ended. */
  private final AtomicInteger load = new AtomicInteger();

  private volatile long overdueAt = NOTHING_IN_FLIGHT;
  private final Pool pool;
  private EventLoop.@Nullable Timer idleCheck;
  private long lastUsed = System.nanoTime();
  private long roundTrip;
  private boolean progressed;

  SharedLane(Engine engine, SharedLanes lanes, Connection connection) {
    super(engine.pool, connection);
    this.lanes = lanes;
    roundTrip = connection.roundTripNanos();
    pool = engine.pool;
    checkIdle();
  }

  /** Retires the connection if it has gone unused for too long, or else looks again later. */
  private void checkIdle() {
    long limit = Durations.toNanos(pool.limits().idleTimeout());
    long left = load() > 0 ? limit : lastUsed + limit - System.nanoTime();
    if (limit > 0 && left > 0) {
      idleCheck = connection.loop().schedule(left, this::checkIdle);
    } else if (limit > 0) {
      pool.retire(connection);
    }
  }

  private void leave() {
    if (idleCheck != null) {
      idleCheck.cancel();
    }
    lanes.onGone(this);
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
      lastUsed = System.nanoTime();
      roundTrip = Math.min(roundTrip, lastUsed - job.since);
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
    leave();
  }

  @Override
  void onReleased() {
    leave();
  }
}
