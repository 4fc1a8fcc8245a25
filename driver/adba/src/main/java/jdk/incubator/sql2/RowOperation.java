package jdk.incubator.sql2;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collector;
import org.jspecify.annotations.Nullable;

/**
 * An operation that folds rows into one result. Without a collector its result is null.
 *
 * @param <T> the type of its result
 */
public interface RowOperation<T extends @Nullable Object> extends Operation<T> {
  /**
   * Suggests how many rows to fetch at a time.
   *
   * @throws IllegalArgumentException if {@code rows} is below 1
   */
  RowOperation<T> fetchSize(long rows) throws IllegalArgumentException;

  /** Feeds the rows to a collector, in order, and yields its finished result, even for no rows. */
  <A extends @Nullable Object, S extends T> RowOperation<T> collect(
      Collector<? super Result.RowColumn, A, S> collector);

  /** Adds each row to a container from {@code supplier}, and yields the container. */
  default <S extends T> RowOperation<T> collect(
      Supplier<S> supplier, BiConsumer<S, Result.RowColumn> accumulator) {
    return collect(
        Collector.of(
            supplier,
            accumulator,
            (left, right) -> {
              throw new UnsupportedOperationException(
                  "Rows are collected in order, into one container");
            }));
  }

  @Override
  RowOperation<T> onError(Consumer<Throwable> handler);
}
