package dev.penstock.benchmarks.client;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection of one driver. Any thread may start work, which ends in one call of its answer.
 */
public interface Client {
  /** Runs {@link Sql#ECHO}, and answers with the sum of the rows. */
  void echo(int value, Answer answer);

  /** Runs {@link Sql#TRANSACTION} and commits, and answers with the number of rows inserted. */
  void transaction(int firstValue, Answer answer);

  /**
   * Runs {@link Sql#INSERT} for consecutive values, and answers with the number of rows inserted.
   */
  void batch(int firstValue, int rows, Answer answer);

  /** Tells whether the methods above return only after they have answered. */
  default boolean blocks() {
    return false;
  }

  void close() throws Exception;

  /**
   * Takes a number or a failure. Its shape fits the drivers' own callbacks, so it costs no adapter.
   */
  interface Answer extends BiConsumer<@Nullable Integer, @Nullable Throwable> {}
}
