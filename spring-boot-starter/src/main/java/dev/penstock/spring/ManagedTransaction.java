package dev.penstock.spring;

import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Engine;
import dev.penstock.internal.engine.OuterTransaction;
import dev.penstock.internal.engine.Stage;
import java.time.Duration;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.UnexpectedRollbackException;

/**
 * A transaction that Spring begins and ends. It and each of its savepoints is a {@link
 * SqlClient#transaction} whose body stays open until Spring says how it ends. Spring takes one step
 * at a time, while any thread may submit statements.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
final class ManagedTransaction implements OuterTransaction {
  /** Ends a body that Spring wants rolled back. */
  private static final class RolledBack extends RuntimeException {
    RolledBack() {
      super("Spring rolled the transaction back.", null, false, false);
    }
  }

  /** The transaction, or the part of it since a savepoint. */
  private record Level(
      Object savepoint,
      SqlClient client,
      CompletableFuture<Boolean> body,
      CompletableFuture<?> outcome) {}

  private static final CompletableFuture<Boolean> DONE = CompletableFuture.completedFuture(true);

  final Engine engine;
  volatile boolean rollbackOnly;

  private final Tx options;
  private final long started = System.nanoTime();
  private final Deque<Level> levels = new ConcurrentLinkedDeque<>();
  private volatile @Nullable CompletableFuture<?> opening;
  private volatile boolean open = true;

  // Guarded by its lock.
  private int unfinished;
  private @Nullable CompletableFuture<Boolean> idle;

  /** A timeout of TIMEOUT_DEFAULT is none. */
  ManagedTransaction(Engine engine, TransactionDefinition definition, int timeoutSeconds) {
    this.engine = engine;
    Tx chosen =
        switch (definition.getIsolationLevel()) {
          case TransactionDefinition.ISOLATION_DEFAULT -> Tx.defaults();
          case TransactionDefinition.ISOLATION_REPEATABLE_READ -> Tx.repeatableRead();
          case TransactionDefinition.ISOLATION_SERIALIZABLE -> Tx.serializable();
          default -> Tx.readCommitted(); // which is the least that PostgreSQL has
        };
    chosen = definition.isReadOnly() ? chosen.readOnly() : chosen;
    options =
        timeoutSeconds == TransactionDefinition.TIMEOUT_DEFAULT
            ? chosen
            : chosen.timeout(Duration.ofSeconds(timeoutSeconds).plusNanos(1));
  }

  /** Until Spring has ended it. One that has timed out still takes statements, to refuse them. */
  @Override
  public boolean isOpen() {
    return open;
  }

  SqlClient client() {
    return levels.getLast().client;
  }

  CompletableFuture<?> begin(Database database) {
    return push(database, options, this);
  }

  /** Gives up on it, whatever it is doing. */
  void abort() {
    open = false;
    Level whole = levels.peekFirst();
    CompletableFuture<?> work = whole == null ? opening : whole.outcome;
    if (work != null) {
      work.cancel(false);
    }
  }

  private CompletableFuture<?> push(SqlClient parent, Tx wanted, Object savepoint) {
    CompletableFuture<SqlClient> client = new CompletableFuture<>();
    CompletableFuture<Boolean> body = new CompletableFuture<>();
    // Unbound, it neither joins a transaction nor counts as work that a commit must wait for.
    ManagedTransaction bound = Caller.bind(engine, null);
    CompletableFuture<?> outcome;
    try {
      outcome =
          parent.transaction(
              wanted,
              tx -> {
                client.complete(tx);
                return body;
              });
    } finally {
      Caller.bind(engine, bound);
    }
    opening = outcome;
    outcome.exceptionally(
        failure -> {
          client.completeExceptionally(failure);
          return null;
        });
    return client.thenAccept(tx -> levels.add(new Level(savepoint, tx, body, outcome)));
  }

  // Work in progress. A stage that follows a statement may submit another, which belongs here too.

  synchronized void hold() {
    unfinished++;
  }

  void release() {
    CompletableFuture<Boolean> waiter;
    synchronized (this) {
      waiter = --unfinished == 0 ? idle : null;
      idle = waiter == null ? idle : null;
    }
    if (waiter != null) {
      waiter.complete(true);
    }
  }

  private CompletableFuture<?> whenIdle() {
    CompletableFuture<Boolean> waiter;
    synchronized (this) {
      // A callback that makes a savepoint cannot wait for itself.
      if (unfinished == 0 || Caller.isInCallbackOf(this)) {
        return DONE;
      }
      waiter = idle == null ? new CompletableFuture<>() : idle;
      idle = waiter;
    }
    return CompletableFuture.anyOf(
        waiter, levels.getFirst().outcome.handle((value, failure) -> true));
  }

  // Savepoints. Any object can stand for one.

  CompletableFuture<?> createSavepoint(Object savepoint) {
    if (rollbackOnly) {
      // A rollback to it would clear the mark.
      return CompletableFuture.failedFuture(
          new IllegalStateException("It is marked as rollback-only."));
    }
    return whenIdle().thenCompose(ready -> push(client(), Tx.defaults(), savepoint));
  }

  boolean hasSavepoint(Object savepoint) {
    return levels.stream().anyMatch(level -> level.savepoint == savepoint);
  }

  /** It fails if a statement since the savepoint has, and then all of them are undone. */
  CompletableFuture<?> releaseSavepoint(Object savepoint) {
    return whenIdle().thenCompose(ready -> endDownTo(savepoint, null));
  }

  /** Undoes all since the savepoint, which is gone afterwards. It never fails. */
  CompletableFuture<?> rollBackTo(Object savepoint) {
    return whenIdle()
        .thenCompose(ready -> endDownTo(savepoint, new RolledBack()))
        .handle((value, failure) -> rollbackOnly = levels.getFirst().outcome.isDone());
  }

  // The end.

  CompletableFuture<?> commit() {
    return whenIdle().thenCompose(ready -> end(null));
  }

  /** It never fails: the loss of the connection is a rollback too. */
  CompletableFuture<?> rollBack() {
    return open ? end(new RolledBack()).handle((value, failure) -> true) : DONE;
  }

  private CompletableFuture<?> end(@Nullable Throwable reason) {
    open = false;
    return endDownTo(this, reason);
  }

  /** A level that fails takes those around it along. The outermost stays, to refuse late work. */
  private CompletableFuture<?> endDownTo(Object savepoint, @Nullable Throwable reason) {
    Level last = levels.getLast();
    if (reason == null) {
      last.body.complete(true);
    } else {
      last.body.completeExceptionally(reason);
    }
    return last.outcome
        .handle(
            (value, failure) -> {
              if (last.savepoint != this) {
                levels.removeLast();
              }
              return last.savepoint == savepoint
                  ? last.outcome
                  : endDownTo(savepoint, Stage.unwrap(failure));
            })
        .thenCompose(next -> next);
  }

  /** What Spring's callers are to be told of a commit, or a savepoint's release, that failed. */
  RuntimeException explain(Throwable thrown) {
    Throwable failure = Objects.requireNonNull(Stage.unwrap(thrown));
    if (Failures.hasState(failure, Failures.COMMIT_UNKNOWN)) {
      return new TransactionSystemException(String.valueOf(failure.getMessage()), failure);
    } else if (Failures.hasState(failure, Failures.CANCELLED) && isOverdue()) {
      return new TransactionTimedOutException(String.valueOf(failure.getMessage()), failure);
    } else if (!open
        && failure instanceof PenstockException reported
        && ("COMMIT".equals(reported.getSqlString())
            || String.valueOf(reported.getSqlState()).startsWith("40"))) {
      return PenstockExceptionTranslator.translate(reported);
    }
    return new UnexpectedRollbackException(
        "The work was rolled back, because a statement in it failed. To carry on after a failure,"
            + " run that statement with Propagation.NESTED.",
        failure);
  }

  private boolean isOverdue() {
    return options
        .timeout()
        .filter(limit -> System.nanoTime() - started >= limit.toNanos())
        .isPresent();
  }
}
