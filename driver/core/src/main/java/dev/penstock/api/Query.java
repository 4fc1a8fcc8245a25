package dev.penstock.api;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement and its arguments. It is immutable, and runs each time a result is asked for.
 *
 * <p>A row is read as a class or by a function. The class is {@link Row}; a record, a bean or a
 * class with one constructor, whose {@code shipTo} is filled from the column {@code ship_to}; a
 * Map; or the class of the only column's value. A function runs on the network thread, and must not
 * block.
 */
public interface Query {
  /**
   * The same query with a time limit, which includes the wait for a connection. It then fails with
   * SQLSTATE 57014 and has no effect, or with 40003 if the server has not answered a second later.
   */
  @CheckReturnValue
  Query timeout(Duration limit);

  /**
   * The same query, which the server plans for its arguments at every run. Otherwise it may settle
   * on one plan for all arguments after five runs, which is slow where a few values are far more
   * common than the rest.
   */
  @CheckReturnValue
  Query planEachTime();

  /** The number of rows changed or selected. Use it too where the result does not matter. */
  CompletableFuture<Long> count();

  /** The only row. None is an error (02000), as is a second (21000). A NULL value is null. */
  <T> CompletableFuture<T> one(Class<T> type);

  /** What a function makes of the only row. */
  <T extends @Nullable Object> CompletableFuture<T> one(Function<Row, T> mapper);

  /** The only row, or empty for none or for a NULL value. A second row is an error (21000). */
  <T> CompletableFuture<Optional<T>> optional(Class<T> type);

  /** What a function makes of the only row, if there is one. */
  <T> CompletableFuture<Optional<T>> optional(Function<Row, @Nullable T> mapper);

  /** All rows, in a list that is the caller's to change. A NULL value is null. */
  <T> CompletableFuture<List<T>> list(Class<T> type);

  /** What a function makes of each row. */
  <T extends @Nullable Object> CompletableFuture<List<T>> list(Function<Row, T> mapper);

  /**
   * Runs the query for each subscriber. Rows are read only on demand, and cancelling stops the
   * query. Flow allows no null, so a NULL value is an error.
   */
  <T> Flow.Publisher<T> publish(Class<T> type);

  /** Publishes what a function makes of each row. */
  <T> Flow.Publisher<T> publish(Function<Row, T> mapper);

  /** A stream that blocks for its rows. Close it, or read it to the end, to free its connection. */
  <T> Stream<T> stream(Class<T> type);

  /** Streams what a function makes of each row. */
  <T extends @Nullable Object> Stream<T> stream(Function<Row, T> mapper);
}
