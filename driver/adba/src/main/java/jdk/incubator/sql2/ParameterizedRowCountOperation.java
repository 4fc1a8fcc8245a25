package jdk.incubator.sql2;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RowCountOperation} with parameters.
 *
 * @param <T> the type of its result
 */
public interface ParameterizedRowCountOperation<T extends @Nullable Object>
    extends ParameterizedOperation<T>, RowCountOperation<T> {
  /**
   * Creates an operation that reads the rows of this statement's own RETURNING clause. Submit it
   * before this one.
   *
   * @param keys the columns to keep; none keeps them all
   */
  RowOperation<T> returning(String... keys);

  @Override
  ParameterizedRowCountOperation<T> set(String id, @Nullable Object value);

  @Override
  ParameterizedRowCountOperation<T> set(String id, @Nullable Object value, SqlType type);

  @Override
  ParameterizedRowCountOperation<T> set(String id, @Nullable CompletionStage<?> source);

  @Override
  ParameterizedRowCountOperation<T> set(
      String id, @Nullable CompletionStage<?> source, SqlType type);

  @Override
  ParameterizedRowCountOperation<T> apply(Function<Result.RowCount, ? extends T> processor);

  @Override
  ParameterizedRowCountOperation<T> onError(Consumer<Throwable> handler);

  @Override
  ParameterizedRowCountOperation<T> timeout(Duration minTime);
}
