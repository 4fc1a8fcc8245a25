package jdk.incubator.sql2;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A call of a procedure or function that answers with at most one row of out values.
 *
 * @param <T> the type of its result
 */
public interface OutOperation<T extends @Nullable Object> extends ParameterizedOperation<T> {
  /**
   * Declares an out parameter. Unless it is also set, it is bound as a NULL of that type.
   *
   * @throws IllegalStateException if this id was declared before
   */
  OutOperation<T> outParameter(String id, SqlType type);

  /** Yields what {@code processor} makes of the out values. Without one the result is null. */
  OutOperation<T> apply(Function<Result.OutColumn, ? extends T> processor);

  @Override
  OutOperation<T> set(String id, @Nullable Object value);

  @Override
  OutOperation<T> set(String id, @Nullable Object value, SqlType type);

  @Override
  OutOperation<T> set(String id, @Nullable CompletionStage<?> source);

  @Override
  OutOperation<T> set(String id, @Nullable CompletionStage<?> source, SqlType type);

  @Override
  OutOperation<T> onError(Consumer<Throwable> handler);

  @Override
  OutOperation<T> timeout(Duration minTime);
}
