package dev.penstock.internal.protocol;

import dev.penstock.internal.mapping.Columns;
import org.jspecify.annotations.Nullable;

/** A request that feeds a COPY FROM STDIN. */
public interface CopyIn extends Request {
  /** What {@link #nextChunk} returns after the last. */
  @SuppressWarnings("MutablePublicArray") // it is empty
  byte[] END = {};

  @Override
  default Form form() {
    return Form.COPY_IN;
  }

  /** A query that is described, and not run, before {@link #sql} is asked for. */
  @Nullable String shapeSql();

  /** Takes that query's columns. It may throw. */
  void onShape(Columns columns);

  /** The server is waiting for data. */
  void onCopyStart();

  /** The next bytes, or null for now. It throws if the source has failed. */
  byte @Nullable [] nextChunk();
}
