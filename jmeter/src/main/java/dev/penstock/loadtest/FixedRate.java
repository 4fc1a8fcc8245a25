package dev.penstock.loadtest;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * Requests fall due at even intervals, whatever became of the earlier ones, and latency counts from
 * then. So a stall is charged to every request that it kept waiting, not only to those in flight.
 */
final class FixedRate implements Pacing {
  static final String NOT_SENT = "not sent";

  private final int rate;
  private final long firstCounted;
  private final long deadline;
  private final AtomicLong next = new AtomicLong();

  /** Each element has one writer, and is read after the threads have ended. */
  private final boolean[] answered;

  FixedRate(int rate, int leadSeconds, int seconds) {
    this.rate = rate;
    firstCounted = (long) rate * leadSeconds;
    answered = new boolean[Math.multiplyExact(rate, seconds)];
    deadline = TimeUnit.SECONDS.toNanos(longestSeconds(leadSeconds, seconds));
  }

  /** A backlog gets as long again as the run, to be worked off. */
  static int longestSeconds(int leadSeconds, int seconds) {
    return leadSeconds + 2 * seconds;
  }

  @Override
  public long nextTurn(long now) {
    if (next.get() < firstCounted && now >= due(firstCounted)) {
      // The lead-in's backlog would take time from the requests that count.
      next.accumulateAndGet(firstCounted, Math::max);
    }
    long turn = next.getAndIncrement();
    return now < deadline && turn < firstCounted + answered.length ? turn : NO_TURN;
  }

  @Override
  public long awaitStart(long turn, LongSupplier clock) {
    long due = due(turn);
    for (long left; (left = due - clock.getAsLong()) > 0; ) {
      LockSupport.parkNanos(left);
    }
    return due;
  }

  @Override
  public boolean counts(long turn, long start) {
    if (turn >= firstCounted) {
      answered[(int) (turn - firstCounted)] = true;
    }
    return turn >= firstCounted;
  }

  /** A transaction's time would include the waits for its requests' turns. */
  @Override
  public boolean countsTransaction(long start, long end) {
    return false;
  }

  @Override
  public List<Sample> unsent(long end) {
    return IntStream.range(0, answered.length)
        .filter(i -> !answered[i])
        .mapToLong(i -> due(firstCounted + i))
        .mapToObj(due -> new Sample(due, Math.max(due, end), NOT_SENT, NOT_SENT, false, false))
        .toList();
  }

  private long due(long turn) {
    return turn * 1_000_000_000L / rate;
  }
}
