package dev.penstock.changes.internal;

import dev.penstock.internal.engine.Engine;
import dev.penstock.internal.engine.Lease;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Tells the server what has been confirmed. It runs on timers, so the server hears from the stream
 * within wal_sender_timeout however long the consumer takes. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // a timer that is left does nothing to a closed link
final class Feedback {
  /** So that a burst of transactions is confirmed with one message. */
  private static final Duration GATHERING = Duration.ofMillis(20);

  private static final long LONGEST_SILENCE_MILLIS = 1000;
  private static final long EPOCH_MILLIS = Instant.parse("2000-01-01T00:00:00Z").toEpochMilli();
  private static final int STATUS_SIZE = 2 + 4 * Long.BYTES;

  private final Engine engine;
  private final Lease lease;
  private final Progress progress;
  private final Duration interval;
  private final AtomicBoolean isDue = new AtomicBoolean();

  /** It never falls, since older servers would move the slot back. */
  private long reported;

  /** The slot stands at the given offset. A timeout of zero is none. */
  Feedback(Engine engine, Lease lease, Progress progress, long slotLsn, long timeoutMillis) {
    this.engine = engine;
    this.lease = lease;
    this.progress = progress;
    reported = slotLsn;
    long millis = timeoutMillis == 0 ? LONGEST_SILENCE_MILLIS : Math.max(1, timeoutMillis / 5);
    interval = Duration.ofMillis(Math.min(millis, LONGEST_SILENCE_MILLIS));
  }

  /** Sends now and at intervals, until the connection ends. */
  void start() {
    if (lease.isOpen()) {
      send();
      engine.clock.after(interval, this::start);
    }
  }

  void sendSoon() {
    if (!isDue.get() && isDue.compareAndSet(false, true)) {
      engine.clock.after(
          GATHERING,
          () -> {
            isDue.set(false);
            send();
          });
    }
  }

  /**
   * Sends a standby status update: the offsets written, flushed and applied, and the time. Returns
   * the offset.
   */
  synchronized long send() {
    if (lease.isOpen()) {
      reported = Math.max(reported, progress.report());
      ByteBuffer status = ByteBuffer.allocate(STATUS_SIZE).put((byte) 'r');
      status.putLong(reported).putLong(reported).putLong(reported);
      status.putLong((System.currentTimeMillis() - EPOCH_MILLIS) * 1000);
      lease.execute(() -> lease.sendCopyData(status.array()));
    }
    return reported;
  }
}
