package dev.penstock.internal.protocol;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts the changes of schema that a pool has seen, so that each of its connections can drop the
 * statements that it cached earlier. The server gives no sign when a new object shadows a name.
 * Thread-safe.
 */
public final class SchemaVersion {
  /** Past this many texts, no more are named behind a pooler. */
  private static final int MOST_SHARED_TEXTS = 10_000;

  private final AtomicLong version = new AtomicLong();
  private final AtomicLong ddlCommits = new AtomicLong();

  /** For each text named behind a pooler, the count of DDL commits when it first was. */
  private final Map<String, Long> sharedSince = new ConcurrentHashMap<>();

  long current() {
    return version.get();
  }

  /** DDL that was sent through the pool has committed, or may have. */
  void onDdl() {
    ddlCommits.incrementAndGet();
    version.incrementAndGet();
  }

  /** The server found a cached statement out of date, so others may be too. */
  void onStaleStatement() {
    version.incrementAndGet();
  }

  /** Whether a pooler can hold no statement of this text from before the pool's own DDL. */
  boolean mayShare(String text) {
    Long now = ddlCommits.get();
    if (sharedSince.size() < MOST_SHARED_TEXTS) {
      sharedSince.putIfAbsent(text, now);
    }
    return now.equals(sharedSince.get(text));
  }
}
