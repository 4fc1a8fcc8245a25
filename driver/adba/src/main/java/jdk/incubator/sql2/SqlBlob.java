package jdk.incubator.sql2;

import java.nio.channels.AsynchronousByteChannel;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A handle on a large binary value.
 *
 * <p>It has a position, counted in bytes, which starts at 1 and runs from 0, before the first, to
 * the length plus 1. Its operations queue on its session. Once either is closed, calls throw {@link
 * IllegalStateException}.
 */
public interface SqlBlob extends AutoCloseable {
  /** Creates an operation that releases this handle. It deletes nothing. */
  Operation<@Nullable Void> closeOperation();

  /** Submits a {@link #closeOperation}. */
  @Override
  default void close() {
    closeOperation().submit();
  }

  /** Creates an operation that yields the position. */
  Operation<Long> getPositionOperation();

  /** Submits a {@link #getPositionOperation}. */
  default CompletionStage<Long> getPosition() {
    return getPositionOperation().submit().getCompletionStage();
  }

  /** Creates an operation that yields the number of bytes. */
  Operation<Long> lengthOperation();

  /** Submits a {@link #lengthOperation}. */
  default CompletionStage<Long> length() {
    return lengthOperation().submit().getCompletionStage();
  }

  /**
   * Creates an operation that moves to {@code offset}, or at most to the length plus 1, and yields
   * the position.
   *
   * @throws IllegalArgumentException if the offset is negative
   */
  Operation<Long> setPositionOperation(long offset);

  /** Submits a {@link #setPositionOperation}. */
  default SqlBlob setPosition(long offset) {
    setPositionOperation(offset).submit();
    return this;
  }

  /**
   * Like {@link #locateOperation(byte[])}, for the content of another object.
   *
   * @throws IllegalArgumentException if that belongs to another session
   */
  Operation<Long> locateOperation(SqlBlob target);

  /**
   * Creates an operation that moves to the next match after the position, or to 0 if there is none,
   * and yields the position.
   */
  Operation<Long> locateOperation(byte[] target);

  /** Submits a {@link #locateOperation(SqlBlob)}. */
  default SqlBlob locate(SqlBlob target) {
    locateOperation(target).submit();
    return this;
  }

  /** Submits a {@link #locateOperation(byte[])}. */
  default SqlBlob locate(byte[] target) {
    locateOperation(target).submit();
    return this;
  }

  /**
   * Creates an operation that drops the bytes from the position on, and yields the new length. At
   * position 0 it fails.
   */
  Operation<Long> trimOperation();

  /** Submits a {@link #trimOperation}. */
  default SqlBlob trim() {
    trimOperation().submit();
    return this;
  }

  /** Returns a channel that reads from the position and advances it. */
  AsynchronousByteChannel getReadChannel();

  /** Returns a channel that overwrites or extends from the position, and advances it. */
  AsynchronousByteChannel getWriteChannel();
}
