package dev.penstock.benchmarks.pool;

import dev.penstock.benchmarks.client.Client;
import java.sql.SQLException;

/** A driver behind its pool, ready for one kind of {@link Work}. Any thread may call it. */
interface PooledClient {
  /** Does a request while the calling thread waits, and returns its answer. */
  int call(int key) throws SQLException;

  /** Starts a request, and returns at once. */
  void start(int key, Client.Answer answer);

  void close();

  default void answerAfterCall(int key, Client.Answer answer) {
    int result;
    try {
      result = call(key);
    } catch (SQLException | RuntimeException e) {
      answer.accept(null, e);
      return;
    }
    answer.accept(result, null);
  }

  /** A transaction's answer: the value that it read, if its insert reported one row. */
  static int inserted(long rows, int value) {
    if (rows != 1) {
      throw new IllegalStateException("an insert reported " + rows + " rows");
    }
    return value;
  }
}
