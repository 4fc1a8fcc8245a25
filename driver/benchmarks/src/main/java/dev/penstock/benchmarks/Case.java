package dev.penstock.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/**
 * One row of a suite.
 *
 * @param delay the round trip that a relay adds, or zero for a direct connection
 */
record Case(String name, Load load, Duration delay, List<Contender> contenders) {
  /** With more than one request in flight, round trips overlap and cannot be told apart. */
  boolean countsRoundTrips() {
    return !delay.isZero() && load.lanes() == 1;
  }

  Case without(Predicate<Contender> unwanted) {
    return new Case(name, load, delay, contenders.stream().filter(unwanted.negate()).toList());
  }
}
