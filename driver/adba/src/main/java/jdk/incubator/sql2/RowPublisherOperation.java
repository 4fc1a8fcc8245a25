package jdk.incubator.sql2;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An operation that streams rows at its subscriber's pace. Without a subscriber they are discarded.
 *
 * @param <T> the type of its result
 */
public interface RowPublisherOperation<T extends @Nullable Object> extends Operation<T> {
  /**
   * Sends the rows to {@code subscriber}, in order and never beyond its demand. While it asks for
   * nothing, later operations wait.
   *
   * @param result completed by the application; the operation takes its outcome after the last row
   * @throws IllegalArgumentException if either argument is null
   */
  RowPublisherOperation<T> subscribe(
      Flow.Subscriber<? super Result.RowColumn> subscriber, CompletionStage<? extends T> result);

  @Override
  RowPublisherOperation<T> onError(Consumer<Throwable> handler);

  @Override
  RowPublisherOperation<T> timeout(Duration minTime);
}
