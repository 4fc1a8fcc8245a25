package dev.penstock.differential;

import static dev.penstock.contract.Stages.await;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.error.PenstockException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A Database with the default settings, which has learned that the programs' texts are quick. */
final class PenstockPool implements Contender {
  private final Database db;

  PenstockPool(String url, int size) {
    db = Penstock.builder().url(url).maxConnections(size).build();
    for (Step step : Schema.WARM_UP) {
      for (int round = 0; round < 2; round++) {
        Stream.generate(() -> start(step)).limit(3L * size).toList().forEach(each -> await(each));
      }
    }
  }

  @Override
  public CompletableFuture<String> start(Step step) {
    CompletableFuture<String> result =
        switch (step.way()) {
          case PLAIN, CANCELLED -> query(db, step).one(String.class);
          case TIMED -> query(db, step).timeout(Duration.ofMillis(step.millis())).one(String.class);
          case AS_TENANT -> query(db.with("app.tenant", step.tenant()), step).one(String.class);
          case IN_TRANSACTION -> db.transaction(tx -> query(tx, step).one(String.class));
        };
    if (step.way() == Step.Way.CANCELLED) {
      CompletableFuture.delayedExecutor(step.millis(), MILLISECONDS, Runnable::run)
          .execute(() -> result.cancel(true));
    }
    return result.exceptionally(
        failure ->
            failure instanceof CancellationException
                ? CANCELLED
                : PenstockException.in(failure).orElseThrow().getSqlState());
  }

  private static Query query(SqlClient client, Step step) {
    return client.sql(step.sql(), step.arguments().toArray());
  }

  @Override
  public CompletableFuture<?> hold(
      String sql, CompletableFuture<Void> begun, CompletableFuture<Boolean> commits) {
    var rollBack = new IllegalStateException("roll back");
    return db.transaction(
            tx ->
                tx.sql(sql)
                    .count()
                    .thenRun(() -> begun.complete(null))
                    .thenCompose(none -> commits)
                    .thenCompose(
                        yes ->
                            yes
                                ? CompletableFuture.completedFuture(true)
                                : CompletableFuture.failedFuture(rollBack)))
        .exceptionallyCompose(
            failure ->
                failure == rollBack
                    ? CompletableFuture.completedFuture(false)
                    : CompletableFuture.failedFuture(failure));
  }

  @Override
  public void close() {
    db.close();
  }
}
