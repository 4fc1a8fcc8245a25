package dev.penstock.benchmarks;

import java.time.Duration;

/**
 * How long a run takes.
 *
 * @param warmUp each contender's unmeasured work before the first case
 * @param turn how long a contender runs before the next one does
 * @param turns how many turns of each contender are measured in each case
 */
record Pace(Duration warmUp, Duration turn, int turns) {
  static final Pace QUICK = new Pace(Duration.ofMillis(2500), Duration.ofMillis(80), 5);
  static final Pace DEFAULT = new Pace(Duration.ofSeconds(8), Duration.ofMillis(125), 15);
  static final Pace FULL = new Pace(Duration.ofSeconds(20), Duration.ofMillis(400), 41);
}
