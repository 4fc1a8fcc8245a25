package jdk.incubator.sql2;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RowPublisherOperation} with parameters.
 *
 * @param <T> the type of its result
 */
public interface ParameterizedRowPublisherOperation<T extends @Nullable Object>
    extends RowPublisherOperation<T>, ParameterizedOperation<T> {
  @Override
  ParameterizedRowPublisherOperation<T> set(String id, @Nullable Object value);

  @Override
  ParameterizedRowPublisherOperation<T> set(String id, @Nullable Object value, SqlType type);

  @Override
  ParameterizedRowPublisherOperation<T> set(String id, @Nullable CompletionStage<?> source);

  @Override
  ParameterizedRowPublisherOperation<T> set(
      String id, @Nullable CompletionStage<?> source, SqlType type);

  @Override
  ParameterizedRowPublisherOperation<T> subscribe(
      Flow.Subscriber<? super Result.RowColumn> subscriber, CompletionStage<? extends T> result);

  @Override
  ParameterizedRowPublisherOperation<T> onError(Consumer<Throwable> handler);

  @Override
  ParameterizedRowPublisherOperation<T> timeout(Duration minTime);
}
