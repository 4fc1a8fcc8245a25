package dev.penstock.internal.engine;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What has been learned of one text of SQL by running it. Guarded by the dispatcher's lock. */
final class StatementProfile {
  private static final long FIRST_BAN = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long LONGEST_BAN = TimeUnit.SECONDS.toNanos(5);
  private static final long VERDICT_LIFETIME = TimeUnit.SECONDS.toNanos(10);
  private static final long FAILURE_MEMORY = TimeUnit.SECONDS.toNanos(1);

  /** The server's time for it in nanoseconds, or 0 until it has run. */
  private long cost;

  private int runs;

  /** Whether the catalogue lets it be undone and run again unseen. Null until that is known. */
  private @Nullable Boolean repeatable;

  private long verdictAt;
  private long verdictVersion;
  private long ban;
  private long bannedUntil;
  private long failsUntil;

  private final boolean writes;

StatementProfile(boolean writes, long now) { this.writes = writes;
    bannedUntil = now;
    failsUntil = now;
  }

  long cost() {
    return cost;
  }

  int runs() {
    return runs;
  }

  boolean writes() { return writes; }

/**
 * A flight of this size took this long for each run. A slow read may be the machine's fault and a
 * quick one cannot be, so its cost falls faster than it rises. A write's is an average, since its
 * wait for the disk comes and goes.
 */
void onRun(long nanos, int flightSize) {
runs = Math.min(runs + 1, Integer.MAX_VALUE - 1);
long change;
if (cost == 0) { change = nanos; } else if (writes) { change = (nanos - cost) * flightSize / (flightSize + 7); } else { change = Math.min(nanos - cost, Math.min(nanos - cost, 8 * cost) / 16); }
cost = Math.max(1, cost + change); }

  /** It outran its slice, so it goes alone for a while, and for longer if that keeps happening. */
  void onOverrun(long now) {
    if (now - bannedUntil >= 0) {
      ban = ban > 0 && now - bannedUntil < LONGEST_BAN ? Math.min(2 * ban, LONGEST_BAN) : FIRST_BAN;
      bannedUntil = now + ban;
    }
  }

  void onFailure(long now) {
    failsUntil = now + FAILURE_MEMORY;
  }

  boolean isLikelyToFail(long now) {
    return now - failsUntil < 0;
  }

  boolean mayShare(long now, long schemaVersion) {
    return cost > 0
        && now - bannedUntil >= 0
        && verdictVersion == schemaVersion
        && Boolean.TRUE.equals(repeatable);
  }

  /** Until there is a verdict each flight asks, so that no connection has to wait for another. */
  boolean takeQuestion(long now, long schemaVersion) {
    if (repeatable == null || verdictVersion != schemaVersion) {
      return true;
    } else if (now - verdictAt < VERDICT_LIFETIME) {
      return false;
    }
    verdictAt = now; // other programs change the schema too
    return true;
  }

  void onVerdict(boolean isRepeatable, long now, long schemaVersion) {
    repeatable = isRepeatable;
    verdictAt = now;
    verdictVersion = schemaVersion;
  }
}
