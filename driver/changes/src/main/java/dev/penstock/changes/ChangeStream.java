package dev.penstock.changes;

import java.util.concurrent.CompletableFuture;

/** A handler that is following a {@link ChangeFeed}. Thread-safe. */
public interface ChangeStream extends AutoCloseable {
  /** Completes once the server has accepted the stream, or fails with what ended it before that. */
  CompletableFuture<Void> started();

  /**
   * Completes once the stream has been closed and has let go of its slot. It fails with what the
   * handler threw, or with an error that reconnecting cannot cure.
   */
  CompletableFuture<Void> ended();

  /**
   * Stops the stream, waits for the handler to return, and tells the server what was confirmed. In
   * the handler or on a network thread it does not wait.
   */
  @Override
  void close();
}
