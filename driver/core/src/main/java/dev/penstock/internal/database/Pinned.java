package dev.penstock.internal.database;

import dev.penstock.api.Query;
import dev.penstock.api.Tx;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.front.Stage;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Portal;
import dev.penstock.internal.protocol.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The client that a body is given: a session, a transaction or a savepoint on one lane. While one
 * is open inside it, it takes no work, which would otherwise share the inner one's fate.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
final class Pinned extends Client {
  /** What a transaction and its savepoints have in common. Only the lane's thread changes it. */
  static final class Block {
    /** Set if BEGIN failed or a script ended the transaction. Nothing more may then be sent. */
    volatile @Nullable RuntimeException broken;

    volatile boolean metStaleStatement;

    volatile boolean mayHaveCommitted;

    /** Its own statements' failures that say they may have run, which a rollback makes untrue. */
    final Set<Throwable> uncertain =
        Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
  }

  final Lane lane;
  final @Nullable Pinned outer;

  /** Null for a session. */
  final @Nullable Block block;

  /** The transaction around the caller of session() or atomically(), if any. */
  volatile @Nullable OuterTransaction openedIn;

  private final AtomicLong numbers;
  private final List<PagedStream<?>> pagedStreams = new ArrayList<>();
  private final List<Runnable> onResume = new ArrayList<>();
  private final AtomicReference<@Nullable RuntimeException> firstFailure = new AtomicReference<>();
  private @Nullable StreamJob<?> reader;
  private CompletableFuture<?> outputs = CompletableFuture.completedFuture(true);
  private long resumes;
  private boolean suspended;
  private boolean dead;

  Pinned(Engine engine, Lane lane, @Nullable Pinned outer, @Nullable Block block) {
    super(engine);
    this.lane = lane;
    this.outer = outer;
    this.block = block;
    numbers = outer == null ? new AtomicLong() : outer.numbers;
  }

  boolean isTransaction() {
    return block != null;
  }

  @Override
  @Nullable OuterTransaction outerTransaction() {
    OuterTransaction around = openedIn;
    if (isTransaction()) {
      return around;
    }
    return around != null && around.isOpen() ? around : super.outerTransaction();
  }

  /** For the name of a savepoint or portal. */
  long nextNumber() {
    return numbers.incrementAndGet();
  }

  @Override
  void route(Job<?> job) {
    PenstockException refusal;
    synchronized (this) {
      refusal = refusal(job);
      if (refusal == null) {
        lane.post(job);
      } else if (!dead) {
        onFailure(refusal);
      }
    }
    if (refusal == null) {
      lane.mailbox.signal();
    } else {
      job.withdraw(refusal);
    }
  }

  private @Nullable PenstockException refusal(@Nullable Job<?> job) {
    String kind = isTransaction() ? "transaction" : "session";
    if (dead) {
      String message = "The %s has ended. Finish its work before its body's stage completes.";
      return Failures.of(Failures.WRONG_TRANSACTION, message.formatted(kind));
    } else if (lane.feeder == Thread.currentThread()) {
      String message =
          "The source of a COPY cannot use the connection that the COPY is on. Use INSERT ... SELECT, or read from the Database.";
      return Failures.of(Failures.CONNECTION_BUSY, message);
    } else if (job != null && job.form() == Request.Form.FETCH) {
      return null;
    } else if (suspended) {
      String message =
          "A transaction is open inside this %s. Use the client that its body was given, or wait for it to end.";
      return Failures.of(Failures.WRONG_TRANSACTION, message.formatted(kind));
    } else if (reader != null && reader != job && reader.holdsConnection()) {
      String message =
          "The connection is busy with a stream. Finish or close that first. Only a query's stream in a transaction lets other statements run.";
      return Failures.of(Failures.CONNECTION_BUSY, message);
    }
    return null;
  }

  @Override
  void stream(StreamJob<?> job, @Nullable RuntimeException defect, @Nullable Deadline deadline) {
    synchronized (this) {
      reader = reader != null && reader.holdsConnection() ? reader : job;
    }
    super.stream(job, defect, deadline);
  }

  /** Lets a closing database find a stream that its body may be waiting for in vain. */
  synchronized void remember(PagedStream<?> stream) {
    if (!dead) {
      pagedStreams.add(stream);
      engine.streams.add(stream);
    }
  }

  synchronized void forget(PagedStream<?> stream) {
    pagedStreams.remove(stream);
    engine.streams.remove(stream);
  }

  /** A later page of a stream, which may be fetched inside a savepoint. */
  void submitPage(Job<?> page, @Nullable Deadline deadline) {
    submit(page, null, deadline);
  }

  /** It only frees memory early, so it is left out where it would not be in order. */
  void closePortal(Portal portal) {
    synchronized (this) {
      if (!dead && !suspended) {
        Job<?> close =
            new ControlJob(
                engine, portal.closeSql(), Request.Form.STATEMENT, Request.Scope.TRANSACTION);
        close.owner = this;
        lane.post(close);
      }
    }
    lane.mailbox.signal();
  }

  /**
   * Submits the queries, and yields their counts or the first failure.
   *
   * @param made a job for each, if they have been made already
   */
  CompletableFuture<List<Long>> countAll(
      List<PenstockQuery> queries, @Nullable List<CountJob> made) {
    List<CompletableFuture<Long>> counts = new ArrayList<>(queries.size());
    for (PenstockQuery query : queries) {
      CountJob job = made == null ? new CountJob(engine, query.sql()) : made.get(counts.size());
      counts.add(submit(job, defectOf(query.sql()), Deadline.after(query.limit())));
    }
    CompletableFuture<List<Long>> all = new Stage<>(engine);
    CompletableFuture.allOf(counts.toArray(CompletableFuture<?>[]::new))
        .whenComplete(
            (none, any) -> {
              try {
                all.complete(counts.stream().map(CompletableFuture::join).toList());
              } catch (CompletionException first) {
                all.completeExceptionally(Stage.unwrap(first));
              }
            });
    return all;
  }

  @Override
  public CompletableFuture<List<Long>> atomically(List<? extends Query> queries) {
    return isTransaction() ? countAll(own(queries), null) : super.atomically(queries);
  }

  @Override
  Bracket bracket(Tx options) {
    if (isTransaction() && options != Tx.defaults()) {
      throw new IllegalArgumentException(
          "A savepoint takes no options. Give them to the outer transaction.");
    }
    return new Bracket(engine, options.maxAttempts(), false, () -> openInner(options));
  }

  private CompletableFuture<Span> openInner(Tx options) {
    synchronized (this) {
      PenstockException refusal = refusal(null);
      if (refusal != null) {
        if (!dead) {
          onFailure(refusal);
        }
        return CompletableFuture.failedFuture(refusal);
      }
      suspended = true;
    }
    return CompletableFuture.completedFuture(
        isTransaction() ? Span.savepoint(this) : Span.transaction(engine, lane, this, options));
  }

  /** The transaction inside it has ended. */
  void resume() {
    List<Runnable> tasks;
    synchronized (this) {
      suspended = false;
      resumes++;
      tasks = List.copyOf(onResume);
      onResume.clear();
    }
    tasks.forEach(Runnable::run);
  }

  /** How many transactions inside it have ended. */
  synchronized long resumes() {
    return resumes;
  }

  /** Whether one has been open inside it at any time since {@link #resumes} gave this count. */
  synchronized boolean wasSuspendedSince(long count) {
    return suspended || resumes != count;
  }

  /** Runs a task once no transaction is open inside it. */
  void whenResumed(Runnable task) {
    synchronized (this) {
      if (suspended) {
        onResume.add(task);
        return;
      }
    }
    task.run();
  }

  /** Keeps it from ending before this has. */
  synchronized void endAfter(CompletableFuture<?> output) {
    outputs = outputs.isDone() ? output : CompletableFuture.allOf(outputs, output);
  }

  /** Takes no more work, and runs the task once what is open inside it has ended. */
  void close(boolean failed, Runnable then) {
    StreamJob<?> unread;
    List<PagedStream<?>> unfinished;
    CompletableFuture<?> pending;
    synchronized (this) {
      dead = true;
      unread = reader;
      pending = outputs;
      pagedStreams.forEach(engine.streams::remove);
      unfinished = pagedStreams.isEmpty() ? List.of() : List.copyOf(pagedStreams);
    }
    for (int i = 0; i < unfinished.size(); i++) {
      unfinished.get(i).onTransactionEnd();
    }
    if (unread != null
        && !unread.result.isDone()
        && (unread.holdsConnection() || failed || failure() != null)) {
      String message = "The stream was still being read when its transaction or session ended.";
      unread.abandon(Failures.uncertain(Failures.WRONG_TRANSACTION, message, unread.sql(), null));
    }
    pending.thenRun(() -> whenResumed(then));
  }

  /** Why nothing may be sent, if that is so. */
  @Nullable RuntimeException obstacle() {
    return block == null ? null : block.broken;
  }

  /** A statement failed or was never sent. The echo of an earlier failure is not a new one. */
  void onFailure(RuntimeException failure) {
    if (isTransaction() && !Failures.hasState(failure, Failures.TRANSACTION_FAILED)) {
      firstFailure.compareAndSet(null, failure);
      claim(failure);
    }
  }

  /** Notes that a failure is one of its own statements'. */
  void claim(Throwable failure) {
    if (block != null && failure instanceof PenstockException reported && reported.mayHaveRun()) {
      block.uncertain.add(failure);
    }
  }

  void onBroken(RuntimeException failure) {
    if (block != null && block.broken == null) {
      block.broken = failure;
    }
  }

  void onStale() {
    if (block != null) {
      block.metStaleStatement = true;
    }
  }

  /** Why it cannot commit, if it cannot. */
  @Nullable RuntimeException failure() {
    RuntimeException broken = obstacle();
    return broken == null ? firstFailure.get() : broken;
  }

  /** Whether neither it nor a transaction around it has failed. */
  boolean isSound() {
    return failure() == null && (outer == null || outer.isSound());
  }
}
