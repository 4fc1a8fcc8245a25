package dev.penstock.benchmarks.workloads;

import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;

/** The ways to run operations so that each starts when the last has ended. */
enum OneByOne {
  /** The calling thread waits for each. */
  WAITING {
    @Override
    void run(int count, Operation operation) throws SQLException {
      for (int i = 0; i < count; i++) {
        operation.start(i).join();
      }
    }
  },

  /** Each completion starts the next, on whichever thread it comes. */
  CHAINED {
    @Override
    void run(int count, Operation operation) {
      var all = new CompletableFuture<Boolean>();
      chain(0, count, operation, all);
      all.join();
    }
  };

  abstract void run(int count, Operation operation) throws SQLException;

  @SuppressWarnings("FutureReturnValueIgnored") // Every failure is passed on to all.
  private static void chain(
      int from, int count, Operation operation, CompletableFuture<Boolean> all) {
    try {
      // A loop, since operations that end at once would overflow the stack.
      for (int i = from; i < count; i++) {
        CompletableFuture<?> started = operation.start(i);
        if (!started.isDone() || started.isCompletedExceptionally()) {
          int next = i + 1;
          started.whenComplete(
              (result, failure) -> {
                if (failure == null) {
                  chain(next, count, operation, all);
                } else {
                  all.completeExceptionally(failure);
                }
              });
          return;
        }
      }
      all.complete(true);
    } catch (SQLException | RuntimeException e) {
      all.completeExceptionally(e);
    }
  }

  interface Operation {
    CompletableFuture<?> start(int index) throws SQLException;
  }
}
