package dev.penstock.changes;

/** Consumes transactions, one at a time and in commit order. */
@FunctionalInterface
public interface ChangeHandler {
  /**
   * Runs on the stream's own thread, and may block. Returning confirms the whole transaction, even
   * the changes that were not read. Throwing ends the stream, and confirms none of it.
   */
  void handle(ChangeTransaction transaction) throws Exception;
}
