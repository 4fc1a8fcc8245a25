package dev.penstock.benchmarks;

import java.time.Duration;

/** A contender that is ready for one case. */
public interface Runner {
  /** Works for about {@code length}, or does a fixed amount. Throws if a result is wrong. */
  Sample turn(Duration length) throws Exception;

  default void close() throws Exception {}
}
