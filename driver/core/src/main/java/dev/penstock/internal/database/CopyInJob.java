package dev.penstock.internal.database;

import dev.penstock.internal.front.Log;
import dev.penstock.internal.front.Stage;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.pool.Use;
import dev.penstock.internal.protocol.CommandTag;
import dev.penstock.internal.protocol.CopyIn;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.wire.WireBuffer;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Flow;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * A COPY from the client. A worker thread reads the source, and waits while a few chunks are still
 * to be taken by the network thread.
 */
final class CopyInJob extends Job<Long> implements CopyIn {
  static final int CHUNK_SIZE = 64 << 10;
  private static final int CHUNKS_AHEAD = 6;

  /** Unwinds the worker's thread once nothing more will be sent. */
  private static final class Stopped extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** Where the upload writes. It is the worker's. */
  final WireBuffer buffer = new WireBuffer();

  private final Upload upload;
  private final Queue<byte[]> chunks = new ConcurrentLinkedQueue<>();
  private final Semaphore room = new Semaphore(CHUNKS_AHEAD);
  private volatile @Nullable RuntimeException sourceFailure;
  private volatile @Nullable BlockingReader<?> reader;
  private volatile boolean ended;
  private long count;

  CopyInJob(Engine engine, Upload upload) {
    super(engine, upload.sql());
    this.upload = upload;
  }

  // The worker's side.

  private void produce() {
    lane().feeder = Thread.currentThread();
    try {
      upload.writeTo(this);
      passOn(1);
      chunks.add(END);
    } catch (Stopped e) {
      // The outcome is already known.
    } catch (Throwable thrown) {
      String message = "The COPY was abandoned, as its source failed at %s: %s";
      Throwable cause = Stage.unwrap(thrown);
      sourceFailure =
          Failures.of(
              Failures.CANCELLED, message.formatted(upload.position(), cause), sql(), cause);
    }
    wake();
  }

  /** Subscribes, for as long as the COPY lasts. */
  <T> Iterator<T> read(Flow.Publisher<? extends T> source, int window) {
    BlockingReader<T> subscriber = new BlockingReader<>(engine, window);
    reader = subscriber;
    if (ended) {
      throw new Stopped();
    }
    source.subscribe(subscriber);
    return subscriber;
  }

  /** Hands over what has gathered in the buffer. It throws if the COPY has ended. */
  void passOn() {
    passOn(CHUNK_SIZE);
  }

  private void passOn(int least) {
    while (buffer.size() >= least && !ended) {
      ByteBuffer pending = buffer.pending();
      byte[] chunk = new byte[pending.remaining()];
      pending.get(chunk);
      buffer.drained(chunk.length);
      room.acquireUninterruptibly();
      chunks.add(chunk);
      wake();
    }
    if (ended) {
      throw new Stopped();
    }
  }

  /** Abandons the COPY for a row that cannot be sent. */
  void fail(ClassCastException unfit) {
    sourceFailure = unfit;
    throw new Stopped();
  }

  private void wake() {
    onLane(() -> lane().connection.flushLater());
  }

  // The network thread's side.

  @Override
  Use use() {
    return Use.COPY;
  }

  @Override
  public String sql() {
    return upload.sql();
  }

  @Override
  public @Nullable String shapeSql() {
    return upload.shapeSql();
  }

  @Override
  public void onShape(Columns columns) {
    upload.onShape(columns);
  }

  @Override
  public void onCopyStart() {
    engine.runBlocking(this::produce);
  }

  @Override
  public byte @Nullable [] nextChunk() {
    RuntimeException failure = sourceFailure;
    if (failure != null) {
      throw failure;
    }
    byte[] chunk = chunks.poll();
    if (chunk != null) {
      room.release();
    }
    return chunk;
  }

  @Override
  public void onCommandComplete(CommandTag tag) {
    super.onCommandComplete(tag);
    count = tag.getCount();
  }

  @Override
  Long value() {
    return count;
  }

  @Override
  void deliver(@Nullable Long value, @Nullable Throwable failure) {
    ended = true;
    if (isSent()) {
      lane().feeder = null;
    }
    room.release();
    BlockingReader<?> subscriber = reader;
    if (subscriber != null && failure != null) {
      Log.guard(Log.DEFAULT, "A subscription's cancel", subscriber::close);
    }
    super.deliver(value, failure);
  }
}
