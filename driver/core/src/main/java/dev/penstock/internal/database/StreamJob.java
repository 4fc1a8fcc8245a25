package dev.penstock.internal.database;

import dev.penstock.internal.front.Demand;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.pool.Use;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.sql.Sql;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A statement or COPY whose rows go to a subscriber. Without demand, the socket is not read. */
final class StreamJob<T> extends StatementJob<Long> implements Flow.Subscription, Paced {
  private final Outlet<T> outlet;
  private final @Nullable Mapping<T> mapping;
  private final @Nullable Function<ByteBuffer, T> copied;
  private final int chunkSize;
  private final AtomicBoolean resumePosted = new AtomicBoolean();
  private volatile @Nullable RuntimeException interruption;

  private volatile boolean ended;
  private @Nullable ByteBuffer chunk;

  private StreamJob(
      Engine engine,
      BoundSql sql,
      Flow.Subscriber<? super T> subscriber,
      @Nullable Mapping<T> mapping,
      @Nullable Function<ByteBuffer, T> copied,
      int chunkSize) {
    super(engine, sql);
    this.chunkSize = chunkSize;
    this.outlet = new Outlet<>(subscriber, sql.text());
    this.mapping = mapping;
    this.copied = copied;
  }

  static <T> StreamJob<T> rows(
      Engine engine, BoundSql sql, Mapping<T> mapping, Flow.Subscriber<? super T> subscriber) {
    return new StreamJob<>(engine, sql, subscriber, mapping, null, 0);
  }

  /**
   * A COPY whose rows are joined into buffers of up to the chunk size, or come one by one if that
   * is 0. The last such buffer does not wait for demand.
   */
  static StreamJob<ByteBuffer> copy(
      Engine engine, String sql, int chunkSize, Flow.Subscriber<? super ByteBuffer> subscriber) {
    return new StreamJob<>(
        engine,
        new BoundSql(Sql.of(sql), new Parameters(), null),
        subscriber,
        null,
        bytes -> bytes,
        chunkSize);
  }

  /** Signals onSubscribe, before the job is submitted. */
  void open() {
    observe();
    outlet.open(this);
  }

  /** Whether it may still come to wait for its subscriber. */
  boolean holdsConnection() {
    return !ended && interruption == null;
  }

  @Override
  public boolean checkStalled() {
    return outlet.checkStalled();
  }

  @Override
  public void abandon(RuntimeException reason) {
    if (owner != null && interruption == null) {
      owner.onFailure(reason);
    }
    interrupt(reason);
    stop(reason);
  }

  @Override
  public void request(long count) {
    if (count <= 0) {
      interrupt(Demand.notPositive(count));
    } else if (outlet.request(count)) {
      resumeLater();
    }
  }

  @Override
  public void cancel() {
    outlet.cancel();
    interrupt(Failures.of(Failures.CANCELLED, "The stream was cancelled.", sql(), null));
  }

  /** Discards the remaining rows. In a transaction they are read, as an error would abort it. */
  private void interrupt(RuntimeException reason) {
    if (interruption == null) {
      interruption = reason;
      if (scope() != Scope.TRANSACTION) {
        stop(reason);
      }
      resumeLater();
    }
  }

  /** One task at a time: a subscriber may well ask for each row by itself. */
  private void resumeLater() {
    if (isSent() && resumePosted.compareAndSet(false, true)) {
      onLane(
          () -> {
            resumePosted.set(false);
            lane().connection.resumeReading();
          });
    }
  }

  @Override
  Use use() {
    return mapping == null ? Use.COPY : Use.STREAM;
  }

  /** A cancel request is safe only for a statement that is alone in flight. */
  @Override
  boolean needsIdleLane() {
    return true;
  }

  @Override
  boolean isBarrier() {
    return true;
  }

  @Override
  public Form form() {
    return mapping == null ? Form.COPY_OUT : Form.STATEMENT;
  }

  @Override
  public boolean describesFirst() {
    return mapping != null;
  }

  private boolean wantsRows() {
    RuntimeException reason = interruption;
    if (reason != null) {
      spoil(reason);
    }
    return wantsResults();
  }

  @Override
  public boolean readyForRow() {
    return outlet.hasDemand() || !wantsRows();
  }

  @Override
  public void onColumns(Columns columns) {
    try {
      if (mapping != null) {
        mapping.mapperFor(columns);
      }
    } catch (Throwable thrown) {
      giveUp(thrown);
    }
  }

  @Override
  public void onRow(Columns columns, byte[] data, int at, int end) {
    try {
      if (mapping != null && wantsRows()) {
        if (observation != null) {
          observation.addRows(1);
        }
        outlet.emit(mapping.map(columns, data, at));
      }
    } catch (Throwable thrown) {
      giveUp(thrown);
    }
  }

  @Override
  public void onCopyData(byte[] data, int at, int end) {
    try {
      if (!wantsRows()) {
        return;
      } else if (chunk != null && chunk.remaining() < end - at) {
        emitChunk();
      }
      if (chunk == null) {
        chunk = ByteBuffer.allocate(Math.max(chunkSize, end - at));
      }
      chunk.put(data, at, end - at);
      if (chunkSize == 0) {
        emitChunk();
      }
    } catch (Throwable thrown) {
      giveUp(thrown);
    }
  }

  private void emitChunk() {
    ByteBuffer full = chunk;
    chunk = null;
    if (copied != null && full != null) {
      outlet.emit(copied.apply(full.flip()));
    }
  }

  private void giveUp(Throwable thrown) {
    spoil(thrown);
    interrupt(Failures.of(Failures.CANCELLED, "The stream has failed.", sql(), null));
  }

  @Override
  Long value() {
    RuntimeException reason = interruption;
    if (reason != null) {
      throw reason;
    }
    emitChunk();
    return tag().getCount();
  }

  /** A reader may stop when it has seen enough. A COPY that stops has failed. */
  @Override
  @Nullable Throwable asObserved(@Nullable Throwable failure) {
    boolean enough =
        mapping != null && !outlet.isOpen() && Failures.hasState(failure, Failures.CANCELLED);
    return enough ? null : failure;
  }

  @Override
  void deliver(@Nullable Long count, @Nullable Throwable failure) {
    ended = true;
    engine.streams.remove(this);
    RuntimeException reason = interruption;
    boolean stoppedForIt =
        reason != null && wantsResults() && Failures.hasState(failure, Failures.CANCELLED);
    Throwable outcome = stoppedForIt ? reason : failure;
    if (outcome == null) {
      result.complete(tag().getCount());
    } else {
      result.completeExceptionally(outcome);
    }
    outlet.end(outcome);
  }
}
