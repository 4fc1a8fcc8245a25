package dev.penstock.changes.internal;

import java.util.concurrent.locks.LockSupport;

/**
 * Lets a busy stream's messages gather. The server sends each by itself, and pays to wake a reader
 * that sleeps on the socket. A stream has its network thread to itself, so that can pause instead.
 * For that thread.
 */
final class ReadPacing {
  private static final long PAUSE_NANOS = 1_000_000;

  /** A stream is busy after so many reads that each followed within a pause's time. */
  private static final int BUSY_READS = 32;

  /** After a read this large, more is probably waiting. */
  private static final int LARGE_READ = 64 << 10;

  /** A pause that gathers fewer messages is not worth its delay. */
  private static final int FEWEST_MESSAGES = 16;

  private long bytes;
  private int messages;
  private int quickReads;
  private long lastRead;
  private boolean hasPaused;

  void onMessage(int size) {
    bytes += size;
    messages++;
  }

  void afterRead() {
    if (messages == 0) {
      return;
    }
    boolean isQuick = System.nanoTime() - lastRead < PAUSE_NANOS;
    boolean isWasted = hasPaused && messages < FEWEST_MESSAGES;
    quickReads = isQuick && !isWasted ? Math.min(quickReads + 1, BUSY_READS) : 0;
    hasPaused = quickReads == BUSY_READS && bytes < LARGE_READ;
    if (hasPaused) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    bytes = 0;
    messages = 0;
    lastRead = System.nanoTime();
  }
}
