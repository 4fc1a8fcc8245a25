package dev.penstock.benchmarks.client;

import java.time.Duration;
import java.util.List;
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

  /** Runs before the clock starts on a turn of about this length. */
  default void beforeTurn(Duration length) throws InterruptedException {}

  /** Runs after the clock has stopped. */
  default void afterTurn() {}

  void close() throws Exception;

  /** A client that takes part in reading. */
  interface Reading extends Client {
    /** Reads a table into a list of its records, for {@link Answer#acceptRecords}. */
    void read(Table table, Answer answer);
  }

  /** A client that takes part in storing records. */
  interface Storing extends Client {
    /** Stores all or none in {@link Sql#RECORDS}, and answers with their number. */
    void store(List<Table.Mixed> records, Answer answer);
  }

  /**
   * Takes a number or a failure. Its shape fits the drivers' own callbacks, so it costs no adapter.
   */
  interface Answer extends BiConsumer<@Nullable Integer, @Nullable Throwable> {
    /** Answers with the number of records. */
    default void acceptRecords(@Nullable List<?> records, @Nullable Throwable error) {
      accept(records == null ? null : records.size(), error);
    }
  }
}
