package jdk.incubator.sql2;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A submitted operation.
 *
 * @param <T> the type of its result
 */
public interface Submission<T extends @Nullable Object> {
  /**
   * Tries to stop the operation. The answer is true if it was dropped unsent or stopped while
   * running, and false if it has finished or will run on.
   */
  CompletionStage<Boolean> cancel();

  /**
   * Returns the outcome, always as the same stage. Completing or cancelling that stage does not
   * touch the operation.
   */
  CompletionStage<T> getCompletionStage();
}
