package dev.penstock.internal.database;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.front.Observation;
import dev.penstock.internal.front.Stage;
import dev.penstock.internal.net.Durations;
import dev.penstock.internal.pool.Use;
import dev.penstock.internal.protocol.CommandTag;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Request;
import dev.penstock.internal.sql.Effect;
import dev.penstock.internal.sql.Sql;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A request of the everyday API and its future. Until a lane starts it, any thread may withdraw it.
 * From then on it belongs to that lane's thread.
 */
abstract class Job<T extends @Nullable Object> implements Request {

  private final class Result extends Stage<T> {
    Result(Engine owner) {
      super(owner);
    }

    @Override
    public boolean cancel(boolean mayInterrupt) {
      boolean cancelled = super.cancel(mayInterrupt);
      if (cancelled) {
        stop(Failures.of(Failures.CANCELLED, "The statement was cancelled.", sql(), null));
      }
      return cancelled;
    }
  }

  final Engine engine;
  final CompletableFuture<T> result;
  private final Sql sql;
  private final @Nullable Throwable caller;

  /** The transaction or session that it runs in. */
  @Nullable Pinned owner;

  /** The transaction that it was submitted in and is no part of. */
  @Nullable OuterTransaction outer;

  boolean readOnly;

  /** When it began to wait for a connection and, later, when it was sent. */
  long since;

  @Nullable Observation observation;

  private @Nullable Deadline deadline;
  private volatile @Nullable Future<?> timer;
  private int timeoutMillis;
  private long admittedSize = -1;

  // These two are written under the job's lock, and only one of them is ever set.
  private volatile @Nullable Lane lane;
  private @Nullable RuntimeException refusal;

  /** What went wrong on the client while results arrived. It is reported once they end. */
  private @Nullable Throwable spoiled;

  private boolean sentAgain;
  private boolean answered;
  private boolean abandoned;

  Job(Engine engine, String sql) {
    this(engine, Sql.of(sql));
  }

  Job(Engine engine, Sql sql) {
    this.engine = engine;
    this.sql = sql;
    result = new Result(engine);
    caller = engine.callerStack();
  }

  /** What it needs a connection for, outside a transaction or session. */
  abstract Use use();

  /** Makes the result, once the server has confirmed the statement. It may throw. */
  abstract @Nullable T value();

  /** Roughly how many bytes it holds. */
  long size() {
    return 0;
  }

  /** Whether nothing may be sent behind it until it is answered. */
  boolean isBarrier() {
    return false;
  }

  /** Whether all that is ahead of it must be answered before it is sent. */
  boolean needsIdleLane() {
    return false;
  }

  /** It is about to be sent. */
  void onStart(Lane on) {}

  /** Hands the outcome on, exactly once. */
  void deliver(@Nullable T value, @Nullable Throwable failure) {
    engine.complete(result, value, failure);
  }

  /** What the observer is told of a failure. */
  @Nullable Throwable asObserved(@Nullable Throwable failure) {
    return failure;
  }

  // Before it is sent.

  /** Tells the observer, unless it knows. It must come before any other thread can end the job. */
  void observe() {
    if (observation == null) {
      observation =
          Observation.start(engine.settings, sql(), form() == Form.BATCH ? batchSize() : 0);
    }
  }

  /** Counts it as the database's work and starts its clock, or else withdraws it. */
  final void admit(@Nullable Deadline limit) {
    long size = size();
    PenstockException full = engine.admit(size, owner == null);
    if (full != null) {
      withdraw(full);
      return;
    }
    boolean withdrawn;
    synchronized (this) {
      withdrawn = refusal != null;
      admittedSize = withdrawn ? -1 : size;
    }
    if (withdrawn) {
      engine.finish(size, owner == null);
    } else if (limit != null) {
      deadline = limit;
      timer = engine.workers.after(limit.remaining(), () -> onDeadline(limit));
    }
  }

  private void onDeadline(Deadline limit) {
    if (!withdraw(limit.missed(sql())) && timer != null) {
      timer = engine.workers.after(GRACE, () -> onLane(this::onOverdue));
    }
  }

  /** Fails it, unless it has been sent. Returns whether it will now never be. */
  final boolean withdraw(RuntimeException reason) {
    synchronized (this) {
      if (lane != null || refusal != null) {
        return lane == null;
      }
      refusal = reason;
    }
    settle(null, reason);
    return true;
  }

  final boolean isSent() {
    return lane != null;
  }

  final synchronized boolean isWithdrawn() {
    return refusal != null;
  }

  /** Its turn has come, and it cannot be sent. That spoils its transaction, as an error would. */
  final void refuse(RuntimeException reason) {
    if (owner != null) {
      synchronized (this) {
        owner.onFailure(refusal == null ? reason : refusal);
      }
    }
    withdraw(reason);
  }

  /** Its turn has come. Returns false if it is not to be sent after all. */
  final boolean start(Lane on) {
    RuntimeException reason = owner == null ? null : owner.obstacle();
    if (reason == null && deadline != null && lane == null) {
      long left = deadline.remaining().toNanos();
      timeoutMillis = Durations.toTimeoutMillis(left);
      reason = left > 0 ? null : deadline.missed(sql());
    }
    synchronized (this) {
      reason = refusal == null ? reason : refusal;
      lane = reason == null ? on : null;
    }
    if (reason != null) {
      refuse(reason);
      return false;
    } else if (observation != null) {
      observation.onSent();
    }
    if (owner != null && owner.block != null && sql.has(Effect.ESCAPES_ROLLBACK)) {
      owner.block.mayHaveCommitted = true;
    }
    onStart(on);
    return true;
  }

  /** Withdraws it or, if it has been sent, asks the server to stop it where that is safe. */
  final void stop(RuntimeException reason) {
    if (!withdraw(reason)) {
      onLane(() -> lane().connection.cancel(this));
    }
  }

  /** Runs a task on its lane's thread, if it is in flight then. */
  final void onLane(Runnable task) {
    Lane on = lane;
    if (on != null) {
      on.mailbox.execute(
          () -> {
            if (!answered && lane == on) {
              task.run();
            }
          });
    }
  }

  // In flight.

  final Lane lane() {
    return Objects.requireNonNull(lane);
  }

  /** Fails it when its results end. Until then they are discarded. */
  final void spoil(Throwable cause) {
    if (spoiled == null) {
      spoiled = cause;
    }
  }

  final boolean wantsResults() {
    return spoiled == null && !abandoned;
  }

  final boolean isAbandoned() {
    return abandoned;
  }

  @Override
  public String sql() {
    return sql.text();
  }

  @Override
  public Sql scanned() {
    String text = sql();
    return text.equals(sql.text()) ? sql : Sql.of(text);
  }

  @Override
  public Scope scope() {
    return owner != null && owner.isTransaction() ? Scope.TRANSACTION : Scope.ALONE;
  }

  @Override
  public final boolean isReadOnly() {
    return readOnly;
  }

  @Override
  public final int timeoutMillis() {
    return timeoutMillis;
  }

  @Override
  public void onCommandComplete(CommandTag tag) {
    if (observation != null) {
      observation.addRows(tag.getCount());
    }
  }

  @Override
  public void onNotice(Map<Character, String> fields) {
    engine.onNotice(fields);
  }

  @Override
  public final void onOverdue() {
    if (!abandoned && deadline != null) {
      abandoned = true;
      PenstockException unknown = deadline.unanswered(sql());
      if (owner != null) {
        owner.onFailure(unknown);
      }
      lane().onAbandoned();
      settle(null, unknown);
    }
  }

  @Override
  public void onSuccess() {
    if (leaveLane()) {
      T value = null;
      try {
        value = spoiled == null ? value() : null;
      } catch (Throwable thrown) {
        spoiled = thrown;
      }
      settle(value, spoiled);
    }
  }

  @Override
  public void onFailure(RuntimeException cause) {
    RuntimeException failure =
        cause instanceof ClassCastException unfit ? BoundSql.unsendable(unfit, sql()) : cause;
    if (outer != null) {
      failure = Objects.requireNonNull(engine.writeGuard).explain(failure, sql());
    }
    if (owner != null) {
      owner.onFailure(failure);
    }
    if (leaveLane()) {
      boolean stoppedForIt = spoiled != null && Failures.hasState(failure, Failures.CANCELLED);
      settle(null, stoppedForIt ? spoiled : failure);
    }
  }

  @Override
  public final void onStale(RuntimeException failure) {

    if (owner != null) {
      owner.onStale();
    }
    if (owner != null || sentAgain || abandoned || result.isDone()) {
      onFailure(failure);
      return;
    }
    // It commits alone and in no promised order, so it can simply take another turn.
    sentAgain = true;
    Lane on = lane();
    on.inFlight.remove(this);
    synchronized (this) {
      lane = null;
    }
    on.addFirst(this);
  }

  /** Returns false if its outcome has already been reported. */
  private boolean leaveLane() {
    answered = true;
    lane().remove(this);
    return !abandoned;
  }

  private void settle(@Nullable T value, @Nullable Throwable failure) {
    Future<?> pending = timer;
    if (pending != null) {
      timer = null;
      pending.cancel(false);
    }
    Throwable reported = failure == null ? null : Engine.withCaller(failure, caller);
    if (reported != null && owner != null) {
      owner.claim(reported);
    }
    if (observation != null) {
      observation.end(asObserved(reported));
    }
    try {
      if (outer == null) {
        deliver(value, reported);
      } else {
        WriteGuard.within(outer, () -> deliver(value, reported));
      }
    } finally {
      if (admittedSize >= 0) {
        engine.finish(admittedSize, owner == null);
      }
    }
  }
}
