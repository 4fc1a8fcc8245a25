package dev.penstock.internal.engine;

import dev.penstock.api.ServerAddress;
import dev.penstock.api.StatementObserver;
import dev.penstock.internal.common.Log;
import dev.penstock.internal.settings.SessionSettings;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the application's observer is told of one piece of work. Thread-safe. */
public final class Observation implements StatementObserver.Start, StatementObserver.End {
  private static final long NOT_YET = -1;

  private final String sql;
  private final int batchSize;
  private final ServerAddress address;
  private final long started = System.nanoTime();
  private volatile @Nullable Consumer<StatementObserver.End> listener;
  private long queued = NOT_YET;
  private long elapsed = NOT_YET;
  private long rows;
  private @Nullable Throwable error;

  private Observation(String sql, int batchSize, ServerAddress address) {
    this.sql = sql;
    this.batchSize = batchSize;
    this.address = address;
  }

  /** Tells the observer. With none, it returns null, and neither allocates nor reads the clock. */
  public static @Nullable Observation start(SessionSettings settings, String sql, int batchSize) {
    StatementObserver observer = settings.observer();
    if (observer == null) {
      return null;
    }
    Observation observation = new Observation(sql, batchSize, settings.address());
    Log.guard(
        Log.DEFAULT, "An observer", () -> observation.listener = observer.onStart(observation));
    return observation;
  }

  /** Ends the time in the queue. Only the first call counts. */
  public synchronized void onSent() {
    if (queued == NOT_YET) {
      queued = System.nanoTime() - started;
    }
  }

  public synchronized void addRows(long count) {
    if (elapsed == NOT_YET) {
      rows += count;
    }
  }

  /** Tells the observer. Only the first call counts. */
  public void end(@Nullable Throwable failure) {
    synchronized (this) {
      if (elapsed != NOT_YET) {
        return;
      }
      elapsed = System.nanoTime() - started;
      queued = queued == NOT_YET ? elapsed : queued;
      error = failure;
    }
    Consumer<StatementObserver.End> to = listener;
    if (to != null) {
      Log.guard(Log.DEFAULT, "An observer", () -> to.accept(this));
    }
  }

  @Override
  public String sql() {
    return sql;
  }

  @Override
  public int batchSize() {
    return batchSize;
  }

  @Override
  public ServerAddress address() {
    return address;
  }

  @Override
  public synchronized Duration queued() {
    return Duration.ofNanos(queued);
  }

  @Override
  public synchronized Duration elapsed() {
    return Duration.ofNanos(elapsed);
  }

  @Override
  public synchronized long rows() {
    return rows;
  }

  @Override
  public synchronized @Nullable Throwable error() {
    return error;
  }
}
