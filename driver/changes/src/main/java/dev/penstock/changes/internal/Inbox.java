package dev.penstock.changes.internal;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Call;
import dev.penstock.internal.engine.Lease;
import dev.penstock.internal.engine.Sink;
import dev.penstock.internal.engine.Stage;
import dev.penstock.internal.mapping.Columns;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Carries one call's rows or CopyData from the network thread to the stream's. One buffer fills
 * while the other is read. While both are full the socket is not read, which holds the server back.
 */
final class Inbox implements Sink {
  private static final int CAPACITY = 256 << 10;

  private final Lease lease;
  private final ReadPacing pacing;
  private final Frame frame = new Frame();
  private @Nullable Call call;

  /** The reader's own. */
  private ByteBuffer reading = ByteBuffer.allocate(0);

  private ByteBuffer filling = ByteBuffer.allocate(0);
  private volatile boolean isFull;
  private volatile @Nullable PenstockException abandoned;
  private @Nullable Columns columns;
  private boolean hasEnded;
  private @Nullable Throwable failure;
  private boolean readerWaits;

  Inbox(Session session) {
    lease = session.lease;
    pacing = session.pacing;
  }

  /** Submits the call that fills it, and waits until its result begins. */
  Columns start(Call filler) {
    call = filler;
    lease.submit(filler);
    synchronized (this) {
      while (columns == null && !hasEnded) {
        await();
      }
      if (columns == null) {
        throw failure == null ? Errors.malformed("no result") : Stage.unchecked(failure);
      }
      return columns;
    }
  }

  /** Waits for the next message, or returns null at the end. A failure follows what came first. */
  @Nullable Frame next() {
    PenstockException reason = abandoned;
    if (reason != null) {
      throw reason;
    } else if (!reading.hasRemaining() && !refill()) {
      return null;
    }
    int length = reading.getInt();
    int from = reading.position();
    reading.position(from + length);
    return frame.wrap(reading, from, from + length);
  }

  private boolean refill() {
    boolean wasFull;
    synchronized (this) {
      while (filling.position() == 0 && !hasEnded) {
        await();
      }
      if (filling.position() == 0 && failure != null) {
        throw Stage.unchecked(failure);
      }
      // The room that a huge row took is let go of.
      ByteBuffer spare =
          reading.capacity() > 4 * CAPACITY ? ByteBuffer.allocate(0) : reading.clear();
      reading = filling.flip();
      filling = spare;
      wasFull = isFull;
      isFull = false;
    }
    if (wasFull) {
      lease.execute(Objects.requireNonNull(call)::resume);
    }
    return reading.hasRemaining();
  }

  @SuppressWarnings("WaitNotInLoop") // its callers loop
  private void await() {
    readerWaits = true;
    try {
      wait();
    } catch (InterruptedException e) {
      throw Errors.interrupted(e);
    }
  }

  @Override
  public synchronized void columns(Columns described) {
    columns = described;
    notifyAll();
  }

  @Override
  public boolean ready() {
    // A server that can write on does not look for the last status until its transaction ends.
    return !isFull && abandoned == null;
  }

  @Override
  public void row(Columns described, byte[] data, int at, int end) {
    add(data, at, end);
  }

  @Override
  public void copyData(byte[] data, int at, int end) {
    pacing.onMessage(end - at);
    add(data, at, end);
  }

  private synchronized void add(byte[] data, int at, int end) {
    if (hasEnded) {
      return;
    }
    int needed = Integer.BYTES + end - at;
    try {
      if (filling.remaining() < needed) {
        int size = filling.position() + needed + Math.min(filling.position(), CAPACITY / 4);
        filling = ByteBuffer.allocate(size).put(filling.flip());
      }
    } catch (OutOfMemoryError e) {
      // If this were thrown, the engine would report it at the call's end, and a stream has none.
      end(e);
      return;
    }
    filling.putInt(end - at).put(data, at, end - at);
    if (filling.position() >= CAPACITY) {
      isFull = true;
    }
    if (readerWaits) {
      readerWaits = false;
      notifyAll();
    }
  }

  /** Where older servers fail, PostgreSQL 18 only warns, and then leaves the changes out. */
  @Override
  public void notice(Map<Character, String> fields) {
    if ("LoadPublications".equals(fields.get('R'))) {
      fields.put('C', Errors.NO_SUCH_OBJECT);
      end(Failures.fromServer(fields, null, ""));
    }
  }

  /** Fails the reader without giving it what has already come. */
  void abandon(PenstockException reason) {
    abandoned = reason;
    end(reason);
  }

  /** Any thread may end it. Only the first end counts, and nothing is taken in after that. */
  @Override
  public synchronized void end(@Nullable Throwable cause) {
    if (!hasEnded) {
      hasEnded = true;
      failure = cause;
      notifyAll();
    }
  }
}
