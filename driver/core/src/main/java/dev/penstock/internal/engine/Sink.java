package dev.penstock.internal.engine;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.sql.CommandTag;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a front implements to receive a {@link Call}'s results. It is called on the lease's thread,
 * except that a call which is never sent may end on any thread. If a method throws while results
 * arrive, the rest are discarded, and the call then fails with what was thrown.
 */
@FunctionalInterface
public interface Sink {
  /** Whether the application gave this parameter, which then must have a placeholder. */
  default boolean isArgument(int index) {
    return true;
  }

  /** A statement's result begins. One without rows may or may not be announced. */
  default void columns(Columns columns) {}

  /** Asked before each row. While the answer is no, none comes until {@link Call#resume}. */
  default boolean ready() {
    return true;
  }

  /** A row whose values start at the offset. The bytes are only lent. */
  default void row(Columns columns, byte[] data, int at, int end) {}

  /** A row of a COPY to the client. The bytes are only lent. */
  default void copyData(byte[] data, int at, int end) {}

  /** A page of a {@link Call#paged} call has ended, and there are more. */
  default void pageEnd() {}

  /** A statement has ended, though its work may yet fail to commit. */
  default void tag(CommandTag tag) {}

  /** The server has said something that is no error. */
  default void notice(Map<Character, String> fields) {}

  /** The server has confirmed the call. This is the last chance to fail it, by throwing. */
  default void verify() {}

  /** A failure as the front's callers, its observer and its transaction are to see it. */
  default Throwable translate(Throwable failure) {
    return failure;
  }

  /** Whether the observer is to count this failure as an error. */
  default boolean isError(Throwable failure) {
    return true;
  }

  /** Called exactly once, unless {@link #skipped} is. It must not throw. */
  void end(@Nullable Throwable failure);

  /** The server never started the call, because one before it in the same transaction failed. */
  default void skipped(Throwable cause) {
    end(cause);
  }

  /**
   * User code blocks the lease's thread, perhaps to wait for this very call. Another thread calls
   * this to fail whatever can be failed from there. The call's end still follows.
   */
  default void unblock(PenstockException failure) {}
}
