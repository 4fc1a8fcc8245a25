package dev.penstock.r2dbc;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.database.OuterTransaction;
import dev.penstock.internal.front.Stage;
import dev.penstock.internal.protocol.CommandTag;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Request.Scope;
import io.r2dbc.spi.IsolationLevel;
import io.r2dbc.spi.R2dbcException;
import io.r2dbc.spi.R2dbcRollbackException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Whether a connection is in a transaction, and the ways in and out. SQL such as BEGIN counts just
 * as the SPI's methods do. An action here must have its {@link Session#inTurn turn}.
 */
final class Transactions {
  private static final CompletableFuture<?> NOTHING = CompletableFuture.completedFuture(true);

  private final Session session;

  /** It stays set when the connection is lost, so that the commit fails. */
  private volatile boolean open;

  private volatile @Nullable OuterTransaction current;

  private volatile boolean autoCommit = true;

  /** That of the open transaction, and that of later ones, where either was chosen. */
  private volatile @Nullable IsolationLevel isolation;

  private volatile @Nullable IsolationLevel usualIsolation;

  /** What keeps the open transaction from committing. The server may not know of it. */
  private @Nullable Throwable failure;

  /** The failure that the last rollback undid. */
  private @Nullable Throwable undone;

  private long number;
  private long rollbacks;

  Transactions(Session session) {
    this.session = session;
  }

  boolean isOpen() {
    return open;
  }

  /** The open transaction, as a Database that is used inside it sees it. */
  @Nullable OuterTransaction current() {
    return current;
  }

  private final class Current implements OuterTransaction {
    @Override
    public boolean isOpen() {
      return equals(current);
    }
  }

  boolean isAutoCommit() {
    return autoCommit && !open;
  }

  /** Whether a statement must begin one before it runs. */
  boolean isDue() {
    return !autoCommit && !open;
  }

  @Nullable IsolationLevel isolation() {
    IsolationLevel own = isolation;
    return own == null ? usualIsolation : own;
  }

  Scope scope() {
    return open ? Scope.TRANSACTION : Scope.ALONE;
  }

  /** Changes whenever a transaction begins or ends. */
  long number() {
    return number;
  }

  /** Counts rollbacks, also those to a savepoint. */
  long rollbacks() {
    return rollbacks;
  }

  // What the server says.

  void onTag(CommandTag tag) {
    if (tag.text().equals("COMMIT")) {
      number++;
      failure = null;
    } else if (isRollback(tag)) {
      rollbacks++;
      undone = failure;
      failure = null;
    }
  }

  /** To be called when something that held the session back has ended. */
  void refresh() {
    if (session.lease.isOpen()) {
      setOpen(session.lease.backend().inTransaction());
    }
  }

  void setOpen(boolean now) {
    if (open != now) {
      open = now;
      current = now ? new Current() : null;
      number++;
      failure = null;
      isolation = null;
    }
  }

  /** Closing has rolled back. */
  void onClosed() {
    current = null;
  }

  void onFailure(Throwable cause) {
    if (open && failure == null) {
      failure = cause;
    }
  }

  static boolean isRollback(CommandTag tag) {
    return tag.text().equals("ROLLBACK");
  }

  /** The failure of a commit that ended as a rollback. */
  R2dbcException rolledBack() {
    String message =
        "The transaction was rolled back instead of committed, because a statement in it failed"
            + (undone == null ? "." : ": " + undone.getMessage());
    return new R2dbcRollbackException(message, Failures.TRANSACTION_FAILED, undone);
  }

  // What the application asks for.

  /** Inside a transaction it does nothing. */
  CompletableFuture<?> begin() {
    return open ? NOTHING : session.command("BEGIN", Scope.BEGIN);
  }

  CompletableFuture<?> begin(Definition wanted) {
    if (open) {
      return wanted.isPlain()
          ? NOTHING
          : CompletableFuture.failedFuture(
              Failures.of(
                  Failures.ACTIVE_TRANSACTION,
                  "A transaction is open, so the definition cannot apply. End that one first."));
    }
    return session
        .command(wanted.beginSql(), Scope.BEGIN)
        .thenCompose(
            begun -> {
              isolation = wanted.isolation();
              return wanted.lockMillis() == null
                  ? begun.answered
                  : session.command("SET LOCAL lock_timeout = " + wanted.lockMillis());
            });
  }

  CompletableFuture<?> commit() {
    if (!open && session.lease.isOpen()) {
      return NOTHING;
    }
    boolean commits = failure == null;
    return session
        .command(commits ? "COMMIT" : "ROLLBACK", Scope.ALONE)
        .handle(
            (answer, thrown) -> {
              if (commits && thrown instanceof PenstockException lost && lost.mayHaveRun()) {
                String message =
                    "It is unknown whether the transaction committed. " + lost.getMessage();
                throw Failures.uncertain(Failures.COMMIT_UNKNOWN, message, "COMMIT", lost);
              } else if (thrown != null) {
                throw Stage.unchecked(thrown);
              } else if (isRollback(answer.tag())) {
                throw rolledBack();
              }
              return answer;
            });
  }

  /**
   * Ends the open transaction and fails as its commit would, if a statement in it has failed. The
   * empty command waits for the statements that are still unanswered.
   */
  CompletableFuture<?> requireCommittable() {
    return session
        .command("")
        .handle((answer, thrown) -> failure == null)
        .thenCompose(isSound -> (isSound ? NOTHING : commit()).thenApply(any -> true));
  }

  /** The loss of the connection has the same effect, and must not hide why it was asked for. */
  CompletableFuture<?> rollback() {
    return open
        ? session
            .command("ROLLBACK", Scope.ALONE)
            .handle(
                (answer, thrown) -> {
                  if (thrown != null && session.lease.isOpen()) {
                    throw Stage.unchecked(thrown);
                  }
                  return true;
                })
        : NOTHING;
  }

  CompletableFuture<?> reset() {
    autoCommit = true;
    return rollback();
  }

  /**
   * Turning it on commits. If that fails, the mode stays. The value that {@link #isAutoCommit} has
   * changes nothing, so a false that is set in a transaction does not outlast it.
   */
  CompletableFuture<?> setAutoCommit(boolean wanted) {
    if (wanted == isAutoCommit()) {
      return NOTHING;
    }
    return (wanted ? commit() : NOTHING).thenRun(() -> autoCommit = wanted);
  }

  /** For the open transaction or, with none, for all later ones. */
  CompletableFuture<?> setIsolation(IsolationLevel level) {
    String clause = "TRANSACTION ISOLATION LEVEL " + level.asSql();
    return open
        ? session.command("SET " + clause).thenRun(() -> isolation = level)
        : session
            .command("SET SESSION CHARACTERISTICS AS " + clause)
            .thenRun(() -> usualIsolation = level);
  }
}
