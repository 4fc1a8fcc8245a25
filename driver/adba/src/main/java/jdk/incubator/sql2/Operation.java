package jdk.incubator.sql2;

import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One piece of database work. Configure it, then {@link #submit} it. Configuring it after that, or
 * repeating a setting, throws {@link IllegalStateException}.
 *
 * @param <T> the type of its result
 */
public interface Operation<T extends @Nullable Object> extends PrimitiveOperation<T> {
  /** Sets a handler that hears of a failure or a skip once, before the stage fails. */
  Operation<T> onError(Consumer<Throwable> handler);

  /**
   * Fails this operation once it has run for {@code minTime}. Time spent queued does not count.
   *
   * @throws IllegalArgumentException if the time is null, zero or negative
   */
  Operation<T> timeout(Duration minTime);
}
