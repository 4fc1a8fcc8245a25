package dev.penstock.internal.database;

import dev.penstock.api.Notice;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.front.Backlog;
import dev.penstock.internal.front.Log;
import dev.penstock.internal.front.Stage;
import dev.penstock.internal.net.ConnectionSettings;
import dev.penstock.internal.net.EventLoop;
import dev.penstock.internal.pool.Pool;
import dev.penstock.internal.pool.Use;
import dev.penstock.internal.pool.Workers;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.settings.SessionSettings;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all the work of one database has in common. Thread-safe. */
final class Engine implements Stage.Owner {
  /** Set while this thread runs the application's code on behalf of unfinished work. */
  private final ThreadLocal<Boolean> insideWork = new ThreadLocal<>();

  final Pool pool;
  final Workers workers;
  final SessionSettings settings;
  final TypeSettings types;

  /** The streams that run at the pace of the application's subscriber. */
  final Set<Paced> streams = ConcurrentHashMap.newKeySet();

  /** Completes once the database is closed and its work has ended. */
  final CompletableFuture<Boolean> drained = new CompletableFuture<>();

  /** Null unless a framework's transactions may surround the callers. */
  volatile @Nullable WriteGuard writeGuard;

  private final @Nullable Executor executor;
  private final Consumer<Notice> noticeListener;
  private final Backlog unfinished;

  /** Counted apart, or a queue full of waiters would fail the transactions that they wait for. */
  private final Backlog unfinishedParts;

  private final boolean callerStacks;
  private volatile boolean closed;

  Engine(Pool pool, SessionSettings settings, Consumer<Notice> noticeListener) {
    this.pool = pool;
    this.settings = settings;
    this.noticeListener = noticeListener;
    workers = pool.workers();
    types = settings.connection().types();
    executor = settings.executor();
    callerStacks = settings.callerStacks();
    unfinished = new Backlog(settings.maxQueuedOperations(), settings.maxQueuedBytes());
    unfinishedParts = new Backlog(settings.maxQueuedOperations(), settings.maxQueuedBytes());
  }

  /**
   * Counts work in until {@link #finish}, or says why it cannot be taken.
   *
   * @param isNew false for a part of work that was taken earlier, which may go on after a close
   */
  @Nullable PenstockException admit(long size, boolean isNew) {
    Backlog backlog = isNew ? unfinished : unfinishedParts;
    if (!backlog.tryAdd(size)) {
      return backlog.full();
    } else if (isNew && closed) {
      finish(size, true);
      return closedFailure();
    }
    return null;
  }

  void finish(long size, boolean isNew) {
    (isNew ? unfinished : unfinishedParts).remove(size);
    if (closed && unfinished.isEmpty()) {
      drained.complete(true);
    }
  }

  void close() {
    closed = true;
    if (unfinished.isEmpty()) {
      drained.complete(true);
    }
  }

  /** The open transaction around the calling thread, if this database watches for any. */
  @Nullable OuterTransaction outerTransaction() {
    WriteGuard guard = writeGuard;
    return guard == null ? null : guard.find();
  }

  /** Whether the other end pools by transaction. */
  boolean isPooled() {
    return settings.connection().pooler() != null;
  }

  static PenstockException closedFailure() {
    return Failures.of(Failures.NO_CONNECTION, "The Database is closed.");
  }

  @Override
  public boolean needsThisThread() {
    return EventLoop.isOnAnyLoop();
  }

  /** Whether waiting for the work to end could mean waiting for the calling thread. */
  boolean isInsideWork() {
    return needsThisThread() || insideWork.get() != null;
  }

  <T extends @Nullable Object> T callInsideWork(Supplier<T> code) {
    Boolean outer = insideWork.get();
    insideWork.set(true);
    try {
      return code.get();
    } finally {
      if (outer == null) {
        insideWork.remove();
      }
    }
  }

  private Runnable asWork(Runnable code) {
    return () ->
        callInsideWork(
            () -> {
              code.run();
              return true;
            });
  }

  /** Runs the application's code on its executor, or else here. */
  void dispatch(Runnable code) {
    try {
      if (executor != null) {
        executor.execute(asWork(WriteGuard.handedOver(code)));
        return;
      }
    } catch (RuntimeException refused) {
      // It may be full or shut down, and futures must complete all the same.
    }
    (needsThisThread() ? code : asWork(code)).run();
  }

  /** Runs code that may block on a thread of the driver's. */
  void runBlocking(Runnable code) {
    workers.execute(asWork(code));
  }

  <T extends @Nullable Object> void complete(
      CompletableFuture<T> future, @Nullable T value, @Nullable Throwable failure) {
    if (failure != null) {
      dispatch(() -> future.completeExceptionally(failure));
    } else if (executor == null && needsThisThread()) {
      future.complete(value);
    } else {
      dispatch(() -> future.complete(value));
    }
  }

  @Nullable Throwable callerStack() {
    return callerStacks ? new Throwable("Submitted here") : null;
  }

  /** One failure can end many statements, so the stack goes on a copy. */
  static Throwable withCaller(Throwable failure, @Nullable Throwable caller) {
    if (caller == null
        || !(failure instanceof PenstockException shared)
        || shared.getSuppressed().length > 0) {
      return failure;
    }
    PenstockException own = Failures.copy(shared, shared.getSqlString(), shared.mayHaveRun());
    own.addSuppressed(caller);
    return own;
  }

  void onNotice(Map<Character, String> fields) {
    Notice notice =
        new Notice(
            fields.getOrDefault('V', fields.getOrDefault('S', "NOTICE")),
            fields.getOrDefault('C', "00000"),
            fields.getOrDefault('M', ""),
            fields);
    Log.guard(Log.DEFAULT, "A notice listener", () -> noticeListener.accept(notice));
  }

  /** Borrows a connection for one user. Cancelling the future stops the wait. */
  CompletableFuture<Lane> borrow(Use use) {
    return borrow(use, settings.connection());
  }

  CompletableFuture<Lane> borrow(Use use, ConnectionSettings login) {
    return Lane.over(
        () -> pool.acquire(login, use, false, settings.acquireTimeout()),
        connection -> new Lane(pool, connection));
  }
}
