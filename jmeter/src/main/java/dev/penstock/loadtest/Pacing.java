package dev.penstock.loadtest;

import java.util.List;
import java.util.function.LongSupplier;

/** When a run's threads send, and which samples count. Times are nanoseconds since it began. */
interface Pacing {
  /** The turn of a thread that has nothing more to send. */
  long NO_TURN = -1;

  /** Gives a thread its next turn. */
  long nextTurn(long now);

  /** Waits until the turn's request may go, and returns the time from which its latency counts. */
  long awaitStart(long turn, LongSupplier clock);

  /** Ends a turn, and tells whether its request is part of the measurement. */
  boolean counts(long turn, long start);

  boolean countsTransaction(long start, long end);

  /** The requests that were due but never sent, as failures that lasted until {@code end}. */
  List<Sample> unsent(long end);
}
