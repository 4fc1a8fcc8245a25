package dev.penstock.testkit;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** Passes bytes on a fixed time after they came. Many are under way at once, as on a long wire. */
final class DelayLine implements RelayLink.Sink {
  /** Like a TCP window: a sender that is this far ahead must wait. */
  private static final int WINDOW_BYTES = 8 * 1024 * 1024;

  private static final int CHUNK_OVERHEAD_BYTES = 64;

  private final long delayNanos;
  private final BlockingQueue<Chunk> chunks = new LinkedBlockingQueue<>();
  private final Semaphore window = new Semaphore(WINDOW_BYTES);

  DelayLine(Duration delay) {
    delayNanos = delay.toNanos();
  }

  @Override
  public void accept(byte[] bytes, int length) throws InterruptedException {
    long due = System.nanoTime() + delayNanos;
    window.acquire(length + CHUNK_OVERHEAD_BYTES);
    chunks.add(new Chunk(Arrays.copyOf(bytes, Math.max(length, 0)), length, due));
  }

  /** Hands each chunk to the sink when it is due, until the stream ends. */
  void drainTo(RelayLink.Sink sink) throws IOException, InterruptedException {
    Chunk chunk;
    do {
      chunk = chunks.take();
      sleepUntil(chunk.due);
      sink.accept(chunk.bytes, chunk.length);
      window.release(chunk.length + CHUNK_OVERHEAD_BYTES);
    } while (chunk.length >= 0);
  }

  /** On Java 17, Thread.sleep rounds to milliseconds. */
  static void sleepUntil(long nanoTime) throws InterruptedException {
    for (long left; (left = nanoTime - System.nanoTime()) > 0; ) {
      LockSupport.parkNanos(left);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Chunks are never compared or shared.
  private record Chunk(byte[] bytes, int length, long due) {}
}
