package dev.penstock.internal.adba.lob;

import java.util.function.Supplier;
import jdk.incubator.sql2.Operation;
import org.jspecify.annotations.Nullable;

/** What a LOB needs of the session that it came from. Two are equal if their session is. */
public interface LobSession {
  /** Throws if the session takes no more operations. */
  void requireOpen();

  /** Throws if waiting on this thread would keep the session from running. */
  void requireBlockable();

  /** An operation that is planned when its turn comes. */
  <T extends @Nullable Object> Operation<T> operation(Supplier<LobStep<T>> plan);

  /** An operation that does nothing, except to run the task as it is submitted. */
  Operation<@Nullable Void> marker(Runnable onSubmit);
}
