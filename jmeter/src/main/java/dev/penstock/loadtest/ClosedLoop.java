package dev.penstock.loadtest;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Each thread sends as soon as it has its answer. Requests count if they start within the span. */
final class ClosedLoop implements Pacing {
  private final long from;
  private final long until;
  private final AtomicLong room;

  /** The run ends early once it has {@code mostSamples}. */
  ClosedLoop(long from, long until, long mostSamples) {
    this.from = from;
    this.until = until;
    this.room = new AtomicLong(mostSamples);
  }

  @Override
  public long nextTurn(long now) {
    return now < until && room.get() > 0 ? 0 : NO_TURN;
  }

  @Override
  public long awaitStart(long turn, LongSupplier clock) {
    return clock.getAsLong();
  }

  @Override
  public boolean counts(long turn, long start) {
    return start >= from && start < until && room.decrementAndGet() >= 0;
  }

  @Override
  public boolean countsTransaction(long start, long end) {
    return end < until && counts(0, start);
  }

  @Override
  public List<Sample> unsent(long end) {
    return List.of();
  }
}
