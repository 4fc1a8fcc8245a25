package dev.penstock.internal.database;

import dev.penstock.api.Tx;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Lease;
import dev.penstock.internal.engine.OuterTransaction;
import dev.penstock.internal.engine.Savepoint;
import dev.penstock.internal.engine.Transaction;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import jdk.incubator.sql2.AdbaSessionProperty.TransactionIsolation;
import org.jspecify.annotations.Nullable;

/**
 * The session, transaction or savepoint that one run of a body has. While another is open inside
 * it, it takes no work, which would otherwise share the inner one's fate. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
final class BodyScope implements Lease.Listener {
  final Lease lease;
  final ScopeClient client;

  /** Null for a session. */
  final @Nullable Transaction transaction;

  /** Completes once it has ended on the server, with what it failed with, if anything. */
  final CompletableFuture<Optional<Throwable>> outcome = new CompletableFuture<>();

  /** The transaction around the caller of session() or atomically(), if any. */
  volatile @Nullable OuterTransaction openedIn;

  volatile @Nullable AtomicBody atomic;
  volatile @Nullable Thread blockingThread;

  /** Fails the body's future directly, without waiting for the lease's thread. */
  volatile Consumer<PenstockException> lastResort = failure -> {};

  private final @Nullable BodyScope outer;
  private final @Nullable Savepoint savepoint;
  private final int depth;
  private volatile @Nullable PenstockException abortedFor;

  // Guarded by its lock, which puts the calls of several threads in one order with its end.
  private @Nullable BodyScope inner;
  private @Nullable StreamSink<?> reader;
  private @Nullable CompletableFuture<?> outputs;
  private int calls;
  private volatile boolean ended;

  private BodyScope(
      Client opener,
      Lease lease,
      @Nullable Transaction transaction,
      @Nullable Savepoint savepoint) {
    this.lease = lease;
    this.transaction = transaction;
    this.savepoint = savepoint;
    outer = opener.scope();
    depth = outer == null ? 0 : outer.depth + 1;
    client = new ScopeClient(opener.engine, this, opener.settings);
    if (outer == null) {
      lease.listener(this);
    }
  }

  static BodyScope session(Client opener, Lease lease) {
    return new BodyScope(opener, lease, null, null);
  }

  /** For a transaction that somebody else has begun, and will end. */
  static BodyScope joining(Client opener, Lease lease, Transaction transaction) {
    return new BodyScope(opener, lease, transaction, null);
  }

  /** BEGIN takes its place, but leaves only with whatever wakes the lease next. */
  static BodyScope transaction(Client opener, Lease lease, Tx options) {
    Transaction transaction = new Transaction(lease);
    String begin =
        Transaction.beginSql(
            options.isolation() == TransactionIsolation.NONE
                ? null
                : options.isolation().name().replace('_', ' '),
            options.isReadOnly() ? true : null,
            options.isDeferrable() ? true : null);
    lease.enqueue(() -> transaction.begin(begin, opener.settings, failure -> {}));
    return new BodyScope(opener, lease, transaction, null);
  }

  synchronized BodyScope openInner(ScopeClient opener, Tx options) {
    PenstockException refusal = refusal(null);
    if (refusal != null) {
      failIfOpen(refusal);
      throw refusal;
    } else if (transaction == null) {
      inner = transaction(opener, lease, options);
    } else {
      Savepoint part = new Savepoint(savepointName(depth + 1));
      lease.enqueue(() -> transaction.savepoint(part, failure -> {}));
      inner = new BodyScope(opener, lease, transaction, part);
    }
    return inner;
  }

  private static String savepointName(int depth) {
    return Savepoint.OF_BODY + depth;
  }

  /** Whether the lease is its own, and so has yet to be acquired. */
  boolean isOutermost() {
    return outer == null;
  }

  /** Whether its calls are made before it has a connection, and so count as new work. */
  boolean waitsForConnection() {
    return atomic != null && outer == null;
  }

  // Taking calls.

  void route(CallSink sink) {
    PenstockException refusal;
    synchronized (this) {
      refusal = refusal(sink);
      if (refusal != null) {
        failIfOpen(refusal);
      } else {
        reader = sink instanceof StreamSink<?> stream && stream.holdsConnection() ? stream : reader;
        calls++;
        lease.enqueue(sink.call());
      }
    }
    if (refusal != null) {
      sink.call().withdraw(refusal);
    }
    if (isOnBlockingThread() && sink instanceof ResultSink<?> && !(sink instanceof CopyInSink)) {
      lease.sendHere(lease::wake);
    } else if (atomic == null) {
      lease.wake();
    }
  }

  /**
   * Whether this is the thread of a blocking body, which may do the connection's work as it waits.
   */
  boolean isOnBlockingThread() {
    return blockingThread == Thread.currentThread() && !ended;
  }

  private @Nullable PenstockException refusal(@Nullable CallSink sink) {
    String kind = transaction == null ? "session" : "transaction";
    AtomicBody body = atomic;
    if (abortedFor != null) {
      return abortedFor;
    } else if (ended) {
      String message = "The %s has ended. Finish its work before its body's stage completes.";
      return body != null
          ? body.tooLate()
          : Failures.of(Failures.WRONG_TRANSACTION, message.formatted(kind));
    } else if (CopyInSink.isFeeding(lease)) {
      return CopyInSink.ownConnection();
    } else if (inner != null) {
      String message =
          "A transaction is open inside this %s. Use the client that its body was given, or wait for it to end.";
      return Failures.of(Failures.WRONG_TRANSACTION, message.formatted(kind));
    } else if (reader != null && reader != sink && reader.holdsConnection()) {
      String message =
          "The connection is busy with a stream. Finish or close that first. Only a query's stream in a transaction lets other statements run.";
      return Failures.of(Failures.CONNECTION_BUSY, message);
    }
    return null;
  }

  private void failIfOpen(Throwable cause) {
    if (!ended && transaction != null) {
      lease.enqueue(() -> transaction.fail(savepoint, cause));
    }
  }

  /** Keeps it from committing, if it is a transaction whose end is yet to be sent. */
  void fail(Throwable cause) {
    if (transaction != null) {
      lease.execute(() -> transaction.fail(savepoint, cause));
    }
  }

  /** Keeps it from ending before this has. */
  synchronized void endAfter(CompletableFuture<?> output) {
    outputs =
        outputs == null || outputs.isDone() ? output : CompletableFuture.allOf(outputs, output);
  }

  // Ending.

  /**
   * Gives up on it at once, whatever its body is doing. Returns false if it may commit all the
   * same.
   */
  boolean abort(PenstockException reason) {
    BodyScope within;
    synchronized (this) {
      abortedFor = abortedFor == null ? reason : abortedFor;
      within = inner;
    }
    boolean inTime = transaction == null || transaction.abort(savepoint, reason);
    if (transaction == null) {
      lease.execute(
          () -> {
            if (lease.isBusy()) {
              lease.abortNow(reason);
            }
          });
    }
    if (outer == null) {
      lease.stopWaiting(reason);
    }
    if (within != null) {
      within.abort(reason);
    }
    end(reason);
    return inTime;
  }

  /**
   * Takes no more work, and ends it on the server after what it has taken. Only the first call
   * counts.
   */
  void end(@Nullable Throwable bodyFailure) {
    StreamSink<?> unread;
    CompletableFuture<?> pending;
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
      unread = reader;
      pending = outputs;
      if (inner != null) {
        pending = pending == null ? inner.outcome : CompletableFuture.allOf(pending, inner.outcome);
      }
    }
    if (unread != null
        && !unread.hasEnded()
        && (unread.holdsConnection()
            || bodyFailure != null
            || (transaction != null && transaction.failure() != null))) {
      String message = "The stream was still being read when its transaction or session ended.";
      PenstockException reason =
          Failures.uncertain(Failures.WRONG_TRANSACTION, message, unread.sql.text(), null);
      fail(reason);
      unread.abandon(reason);
    }
    if (pending == null) {
      finish(bodyFailure);
    } else {
      pending.thenRun(() -> finish(bodyFailure));
    }
  }

  /** Its body's stage, or a step of its own, may never come, so it waits for none. */
  @Override
  public void afterOutOfMemory() {
    PenstockException failure =
        Failures.uncertain(
            Failures.OUT_OF_MEMORY,
            "The JVM ran out of memory while the transaction or session was under way. Raise -Xmx.",
            null,
            null);
    lease.abort(failure);
    BodyScope within;
    synchronized (this) {
      abortedFor = failure;
      within = inner;
    }
    if (within != null) {
      within.afterOutOfMemory();
    }
    lastResort.accept(failure);
    outcome.complete(Optional.of(failure));
  }

  private void finish(@Nullable Throwable bodyFailure) {
    if (transaction == null) {
      lease.whenIdle(() -> lease.release(() -> report(sessionFailure(bodyFailure))));
    } else if (savepoint != null) {
      lease.whenIdle(() -> endSavepoint(transaction, bodyFailure));
    } else {
      lease.inTurn(
          () -> {
            transaction.end(
                bodyFailure == null,
                0,
                ending -> report(failureOf(transaction, ending, bodyFailure)));
            if (outer == null) {
              lease.release(() -> {});
            }
          });
    }
  }

  /** A session's other statements have committed, so running it again may do harm. */
  private synchronized @Nullable Throwable sessionFailure(@Nullable Throwable bodyFailure) {
    Throwable failure = abortedFor == null ? bodyFailure : abortedFor;
    return failure instanceof PenstockException reported
            && !reported.mayHaveRun()
            && (calls > 1 || (calls > 0 && abortedFor != null))
        ? Failures.asUncertain(reported, reported.getSqlString())
        : failure;
  }

  private void endSavepoint(Transaction open, @Nullable Throwable bodyFailure) {
    Throwable cause = causeOfRollback(open, bodyFailure);
    if (cause != null) {
      open.rollbackTo(savepointName(depth), failure -> {});
    }
    open.release(savepointName(depth), failure -> report(cause == null ? failure : cause));
  }

  private @Nullable Throwable failureOf(
      Transaction ended, Transaction.Outcome ending, @Nullable Throwable bodyFailure) {
    if (ending.result() == Transaction.Result.COMMITTED
        || Failures.hasState(ending.error(), Failures.COMMIT_UNKNOWN)) {
      return ending.error();
    }
    Throwable cause = causeOfRollback(ended, bodyFailure);
    cause = cause == null ? ending.error() : cause;
    return cause == null
        ? Failures.of(Failures.TRANSACTION_FAILED, "The server rolled the transaction back.")
        : ended.afterRollback(cause);
  }

  /** The body's own failure, unless that only echoes an earlier one which it did not see. */
  private @Nullable Throwable causeOfRollback(Transaction open, @Nullable Throwable bodyFailure) {
    if (abortedFor != null) {
      return abortedFor;
    }
    Throwable first = open.failure();
    return first != null
            && (bodyFailure == null || Failures.hasState(bodyFailure, Failures.TRANSACTION_FAILED))
        ? first
        : bodyFailure;
  }

  private void report(@Nullable Throwable failure) {
    if (outer != null) {
      outer.onInnerEnded();
    }
    outcome.complete(Optional.ofNullable(failure));
  }

  private synchronized void onInnerEnded() {
    inner = null;
    calls++;
  }
}
