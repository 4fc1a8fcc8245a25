package jdk.incubator.sql2;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Application code that takes a turn in the queue: after earlier operations have completed, and
 * before later ones are sent.
 *
 * @param <T> the type of its result
 */
public interface LocalOperation<T extends @Nullable Object> extends Operation<T> {
  /**
   * Sets the action, whose value is the result. It must not block. Without one the result is null.
   */
  LocalOperation<T> onExecution(Callable<T> action);

  @Override
  LocalOperation<T> onError(Consumer<Throwable> handler);

  @Override
  LocalOperation<T> timeout(Duration minTime);
}
