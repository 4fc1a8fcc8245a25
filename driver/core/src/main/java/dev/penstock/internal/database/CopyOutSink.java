package dev.penstock.internal.database;

import dev.penstock.internal.common.Use;
import dev.penstock.internal.engine.Call;
import dev.penstock.internal.sql.CommandTag;
import dev.penstock.internal.sql.Sql;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/** A COPY whose rows go to a subscriber. Without demand, the socket is not read. */
final class CopyOutSink extends StreamSink<ByteBuffer> {
  private final int chunkSize;
  private @Nullable ByteBuffer chunk;
  private volatile long count;

  /**
   * Rows are joined into buffers of up to the chunk size, or come one by one if that is 0. The last
   * such buffer does not wait for demand.
   */
  CopyOutSink(
      Client client, String sql, int chunkSize, Flow.Subscriber<? super ByteBuffer> subscriber) {
    super(client, Sql.of(sql), Use.COPY, subscriber);
    this.chunkSize = chunkSize;
  }

  void start(@Nullable RuntimeException defect) {
    start(
        Call.copyOut(sql, this).stream(),
        defect == null ? Refusals.notCopy(sql.text(), false) : defect);
  }

  /** The driver's own reader never stops for long, so other statements can wait their turn. */
  @Override
  boolean holdsConnection() {
    return chunkSize == 0 && super.holdsConnection();
  }

  /** How many rows it had, once it has ended. */
  long count() {
    return count;
  }

  @Override
  public void copyData(byte[] data, int at, int end) {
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
    } catch (RuntimeException | Error thrown) {
      interrupt(thrown);
    }
  }

  private void emitChunk() {
    ByteBuffer full = chunk;
    chunk = null;
    if (full != null) {
      out.emit(full.flip());
    }
  }

  @Override
  public void tag(CommandTag tag) {
    count = tag.getCount();
  }

  @Override
  public void verify() {
    super.verify();
    emitChunk();
  }
}
