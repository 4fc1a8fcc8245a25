package jdk.incubator.sql2;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * An operation whose SQL has placeholders. The id of the first is {@code "$1"} or {@code "1"}. A
 * malformed or repeated id throws {@link IllegalArgumentException}; a placeholder left unset fails
 * the operation.
 *
 * @param <T> the type of its result
 */
public interface ParameterizedOperation<T extends @Nullable Object> extends Operation<T> {
  /**
   * Binds a value as the given type; null is SQL NULL. A value that cannot become that type exactly
   * fails the operation with a {@link ClassCastException}.
   */
  ParameterizedOperation<T> set(String id, @Nullable Object value, SqlType type);

  /** Binds a value as the type that its class implies; null is SQL NULL. */
  ParameterizedOperation<T> set(String id, @Nullable Object value);

  /**
   * Binds a future value as the given type. This operation, and so later ones, wait for it. If the
   * stage fails, so does the operation. A null stage is SQL NULL.
   */
  ParameterizedOperation<T> set(String id, @Nullable CompletionStage<?> source, SqlType type);

  /** Like {@link #set(String, CompletionStage, SqlType)}, with the type that the value implies. */
  ParameterizedOperation<T> set(String id, @Nullable CompletionStage<?> source);
}
