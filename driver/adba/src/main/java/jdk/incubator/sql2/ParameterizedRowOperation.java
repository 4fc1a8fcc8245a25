package jdk.incubator.sql2;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Collector;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RowOperation} with parameters.
 *
 * @param <T> the type of its result
 */
public interface ParameterizedRowOperation<T extends @Nullable Object>
    extends ParameterizedOperation<T>, RowOperation<T> {
  @Override
  ParameterizedRowOperation<T> set(String id, @Nullable Object value);

  @Override
  ParameterizedRowOperation<T> set(String id, @Nullable Object value, SqlType type);

  @Override
  ParameterizedRowOperation<T> set(String id, @Nullable CompletionStage<?> source);

  @Override
  ParameterizedRowOperation<T> set(String id, @Nullable CompletionStage<?> source, SqlType type);

  @Override
  ParameterizedRowOperation<T> fetchSize(long rows) throws IllegalArgumentException;

  @Override
  <A extends @Nullable Object, S extends T> ParameterizedRowOperation<T> collect(
      Collector<? super Result.RowColumn, A, S> collector);

  @Override
  ParameterizedRowOperation<T> onError(Consumer<Throwable> handler);

  @Override
  ParameterizedRowOperation<T> timeout(Duration minTime);
}
