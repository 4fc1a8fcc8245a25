package jdk.incubator.sql2;

import org.jspecify.annotations.Nullable;

/**
 * Work that can be submitted and has nothing to configure.
 *
 * @param <T> the type of its result
 */
public interface PrimitiveOperation<T extends @Nullable Object> {
  /**
   * Queues this operation and returns at once. Nothing runs before this call.
   *
   * @throws IllegalStateException if it was submitted before, or its group is closed
   */
  Submission<T> submit();
}
