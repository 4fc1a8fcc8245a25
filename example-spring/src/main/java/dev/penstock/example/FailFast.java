package dev.penstock.example;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a failure to connect for a moment, without trying. Blocking requests queue behind each
 * other, and each would otherwise sit through a timeout of its own.
 */
final class FailFast {
  private static final long MEMORY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final Connector connector;
  private volatile @Nullable Failure last;

  FailFast(Connector connector) {
    this.connector = connector;
  }

  Connection connect() throws SQLException {
    Failure failure = last;
    if (failure != null && System.nanoTime() - failure.time < MEMORY_NANOS) {
      throw new SQLException(failure.cause.getMessage(), failure.cause);
    }
    try {
      return connector.connect();
    } catch (SQLException e) {
      last = new Failure(e, System.nanoTime());
      throw e;
    }
  }

  interface Connector {
    Connection connect() throws SQLException;
  }

  private record Failure(SQLException cause, long time) {}
}
