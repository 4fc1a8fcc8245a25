package dev.penstock.differential;

import java.util.concurrent.CompletableFuture;

/** A pool that programs run on. An outcome is a value, an SQLSTATE or {@link #CANCELLED}. */
interface Contender extends AutoCloseable {
  String CANCELLED = "cancelled";

  CompletableFuture<String> start(Step step);

  /**
   * Runs SQL in a transaction, completes {@code begun}, and ends the transaction when {@code
   * commits} says how.
   */
  CompletableFuture<?> hold(
      String sql, CompletableFuture<Void> begun, CompletableFuture<Boolean> commits);

  @Override
  void close();
}
