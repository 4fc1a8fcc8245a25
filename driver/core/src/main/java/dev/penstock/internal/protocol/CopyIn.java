package dev.penstock.internal.protocol;

import dev.penstock.internal.mapping.Columns;
import org.jspecify.annotations.Nullable;

/** What feeds a COPY FROM STDIN. It is called on the network thread. */
public interface CopyIn {
  /** What {@link #nextChunk} returns after the last. */
  @SuppressWarnings("MutablePublicArray") // it is empty
  byte[] END = {};

  /** The statement. It may change in {@link #onShape}. */
  String sql();

  /** A query that is described, and not run, before {@link #sql} is asked for. */
  @Nullable String shapeSql();

  /** Takes that query's columns. It may throw. */
  void onShape(Columns columns);

  /** The server is waiting for data. */
  void onCopyStart();

  /** The next bytes, or null for now. It throws if the source has failed. */
  byte @Nullable [] nextChunk();
}
