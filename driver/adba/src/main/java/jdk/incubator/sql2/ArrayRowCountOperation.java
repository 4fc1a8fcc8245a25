package jdk.incubator.sql2;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Collector;
import org.jspecify.annotations.Nullable;

/**
 * A batch: one statement, run once for each position of its parameter lists, all or nothing.
 *
 * <p>The lists must be equally long. Otherwise {@code set} throws {@link IllegalArgumentException},
 * or, where a list comes from a stage, the operation fails with it.
 *
 * @param <T> the type of its result
 */
public interface ArrayRowCountOperation<T extends @Nullable Object> extends Operation<T> {
  /** Binds one value for each run, as the given type. */
  ArrayRowCountOperation<T> set(String id, List<?> values, SqlType type);

  /** Binds one value for each run, as the type that its class implies. */
  ArrayRowCountOperation<T> set(String id, List<?> values);

  /** Binds one value for each run, as the given type. */
  <S extends @Nullable Object> ArrayRowCountOperation<T> set(String id, S[] values, SqlType type);

  /** Binds one value for each run, as the type that its class implies. */
  <S extends @Nullable Object> ArrayRowCountOperation<T> set(String id, S[] values);

  /** Binds a future list or array of values, as the given type. */
  ArrayRowCountOperation<T> set(String id, CompletionStage<?> source, SqlType type);

  /** Binds a future list or array of values, as the type that their class implies. */
  ArrayRowCountOperation<T> set(String id, CompletionStage<?> source);

  /** Folds the counts, in order, into the result. By default that is a list of them. */
  <A extends @Nullable Object, S extends T> ArrayRowCountOperation<T> collect(
      Collector<? super Result.RowCount, A, S> collector);

  @Override
  ArrayRowCountOperation<T> onError(Consumer<Throwable> handler);

  @Override
  ArrayRowCountOperation<T> timeout(Duration minTime);
}
