package jdk.incubator.sql2;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * SQL that gives several results, numbered from 0, each either rows or a count.
 *
 * <p>Child operations, submitted before this one, take the results in order. A child of the wrong
 * kind fails this operation, and spare children are skipped. Further results go to {@link #onRows}
 * and {@link #onCount}. An error fails this operation and its children.
 *
 * @param <T> the type of its result
 */
public interface MultiOperation<T extends @Nullable Object> extends OutOperation<T> {
  /** Creates a child that collects the rows of the next result. */
  RowOperation<T> rowOperation();

  /** Creates a child that streams the rows of the next result. */
  RowPublisherOperation<T> rowPublisherOperation();

  /** Creates a child that takes the count of the next result. */
  RowCountOperation<T> rowCountOperation();

  /**
   * Offers each count that no child takes, with its number and a fresh child. The count is dropped
   * unless the handler submits that child.
   */
  MultiOperation<T> onCount(BiConsumer<Integer, RowCountOperation<T>> handler);

  /** Like {@link #onCount}, for results that have rows. */
  MultiOperation<T> onRows(BiConsumer<Integer, RowOperation<T>> handler);

  /**
   * Sets a handler that hears of an error and the number of its result.
   *
   * @throws IllegalStateException if either form of {@code onError} was used before
   */
  MultiOperation<T> onError(BiConsumer<Integer, Throwable> handler);

  @Override
  MultiOperation<T> set(String id, @Nullable Object value);

  @Override
  MultiOperation<T> set(String id, @Nullable Object value, SqlType type);

  @Override
  MultiOperation<T> set(String id, @Nullable CompletionStage<?> source);

  @Override
  MultiOperation<T> set(String id, @Nullable CompletionStage<?> source, SqlType type);

  @Override
  MultiOperation<T> outParameter(String id, SqlType type);

  @Override
  MultiOperation<T> apply(Function<Result.OutColumn, ? extends T> processor);

  @Override
  MultiOperation<T> onError(Consumer<Throwable> handler);

  @Override
  MultiOperation<T> timeout(Duration minTime);
}
