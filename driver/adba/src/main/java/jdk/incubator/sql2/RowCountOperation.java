package jdk.incubator.sql2;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An operation that counts the rows it changed or selected. It yields the {@link Result.RowCount}
 * unless {@link #apply} is set.
 *
 * @param <T> the type of its result
 */
public interface RowCountOperation<T extends @Nullable Object> extends Operation<T> {
  /** Yields what {@code processor} makes of the count. */
  RowCountOperation<T> apply(Function<Result.RowCount, ? extends T> processor);

  @Override
  RowCountOperation<T> onError(Consumer<Throwable> handler);

  @Override
  RowCountOperation<T> timeout(Duration minTime);
}
