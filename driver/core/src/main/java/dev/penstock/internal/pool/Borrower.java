package dev.penstock.internal.pool;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.net.Connection;

/**
 * Whoever waits for a connection. It hears one answer, on any thread and under no lock. A refusal
 * that may have been lost is repeated.
 */
public interface Borrower {
  /** It must not block. A connection that was idle may have died by the time it is used. */
  void onConnection(Connection connection);

  /** No connection can be opened, and none will come back. */
  void onRefused(PenstockException reason);

  /** It has waited for too long. */
  default void onTimeout(PenstockException reason) {
    onRefused(reason);
  }

  /** Called now and then while it has the connection, to look for what no event would show. */
  default void checkHealth(Connection connection, long now) {}
}
