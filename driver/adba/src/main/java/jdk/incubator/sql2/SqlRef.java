package jdk.incubator.sql2;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A reference to a structured value in the database. PostgreSQL has none, so Penstock never
 * produces one.
 *
 * @param <T> the class of the value
 */
public interface SqlRef<T extends @Nullable Object> {
  /** Returns the name of the value's SQL type. */
  String getReferentTypeName();

  /** Creates an operation that reads the value. */
  Operation<T> fetchOperation();

  /** Submits a {@link #fetchOperation}. */
  default CompletionStage<T> fetch() {
    return fetchOperation().submit().getCompletionStage();
  }

  /** Creates an operation that replaces the value. */
  Operation<@Nullable Void> storeOperation(T value);

  /** Submits a {@link #storeOperation}. */
  default CompletionStage<@Nullable Void> store(T value) {
    return storeOperation(value).submit().getCompletionStage();
  }
}
