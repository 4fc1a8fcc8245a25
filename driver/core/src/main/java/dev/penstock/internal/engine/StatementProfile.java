package dev.penstock.internal.engine;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What has been learned of one text of SQL by running it. Guarded by the dispatcher's lock. */
final class StatementProfile {
  private static final long FIRST_BAN = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long LONGEST_BAN = TimeUnit.SECONDS.toNanos(5);
  private static final long VERDICT_LIFETIME = TimeUnit.SECONDS.toNanos(10);

  /** Another program may replace a table with a view, so no reset is spared on an older verdict. */
  private static final long RECENT = TimeUnit.SECONDS.toNanos(2);

  /** The question costs the server about as much as this many resets. */
  private static final int RUNS_PER_QUESTION = 100;

  private static final long FAILURE_MEMORY = TimeUnit.SECONDS.toNanos(1);

  /** The server's time for it in nanoseconds, or 0 until it has run. */
  private long cost;

  private int runs;

  /** The catalogue's verdict, or null until there is one. */
  private @Nullable SideEffects effects;

  private int runsSinceAsking;
  private long askedAt;

  private long verdictAt;
  private long verdictVersion;
  private long ban;
  private long bannedUntil;
  private long failsUntil;

  private final boolean writes;

  StatementProfile(boolean writes, long now) {
    this.writes = writes;
    bannedUntil = now;
    failsUntil = now;
  }

  long cost() {
    return cost;
  }

  int runs() {
    return runs;
  }

  boolean writes() {
    return writes;
  }

  /**
   * A flight of this size took this long for each run. A slow read may be the machine's fault and a
   * quick one cannot be, so its cost falls faster than it rises. A write's is an average, since its
   * wait for the disk comes and goes.
   */
  void onRun(long nanos, int flightSize) {
    runs = Math.min(runs + 1, Integer.MAX_VALUE - 1);
    long change;
    if (cost == 0) {
      change = nanos;
    } else if (writes) {
      change = (nanos - cost) * flightSize / (flightSize + 7);
    } else {
      change = Math.min(nanos - cost, Math.min(nanos - cost, 8 * cost) / 16);
    }
    cost = Math.max(1, cost + change);
  }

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
        && effects != null
        && effects != SideEffects.UNKNOWN;
  }

  boolean needsReset(long now, long schemaVersion) {
    return effects != SideEffects.NONE
        || verdictVersion != schemaVersion
        || now - verdictAt > RECENT;
  }

  /** Until there is a verdict each flight asks, so that no connection has to wait for another. */
  boolean lacksVerdictOnSharing(long now, long schemaVersion) {
    return effects == null || verdictVersion != schemaVersion || now - askedAt >= VERDICT_LIFETIME;
  }

  /** Counts a run on its own. Returns whether those are so many that sparing their resets pays. */
  boolean lacksVerdictOnResets(long now) {
    return !writes
        && ++runsSinceAsking >= RUNS_PER_QUESTION
        && (effects == null
            || now - askedAt >= (effects == SideEffects.NONE ? RECENT / 2 : VERDICT_LIFETIME));
  }

  void onQuestion(long now) {
    askedAt = now;
    runsSinceAsking = 0;
  }

  void onVerdict(SideEffects verdict, long now, long schemaVersion) {
    effects = verdict;
    verdictAt = now;
    verdictVersion = schemaVersion;
  }
}
