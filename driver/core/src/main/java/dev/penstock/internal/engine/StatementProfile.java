package dev.penstock.internal.engine;

import dev.penstock.internal.protocol.Request;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What has been learned of one text of SQL by running it. Guarded by the dispatcher's lock. */
final class StatementProfile {
  private static final long FIRST_BAN = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long LONGEST_BAN = TimeUnit.SECONDS.toNanos(5);
  private static final long VERDICT_LIFETIME = TimeUnit.SECONDS.toNanos(60);
  private static final long RENEW_AFTER = TimeUnit.SECONDS.toNanos(10);

  /** Another program may replace a table with a view, so no reset is spared on an older verdict. */
  private static final long RECENT = TimeUnit.SECONDS.toNanos(2);

  /** The question costs the server about as much as this many resets. */
  private static final int RUNS_PER_QUESTION = 100;

  private static final long FAILURE_MEMORY = TimeUnit.SECONDS.toNanos(1);

  /** The server's time for it in nanoseconds, or 0 until it has run. */
  private long cost;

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

  boolean hasRun() {
    return cost > 0;
  }

  boolean writes() {
    return writes;
  }

  /**
   * Updates the cost, after a flight of this size took this long for each run. A read's drops at
   * once and rises slowly, since slow runs may be noise. A write's is a moving average. If the
   * flight outlasted a slice, the next must be smaller at once.
   */
  void onRun(long nanos, int flightSize) {

    long change;
    if (cost == 0 || (flightSize > 1 && nanos * flightSize > Request.SLICE.toNanos())) {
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
        && !lacksVerdict(now, schemaVersion)
        && effects != SideEffects.UNKNOWN;
  }

  /** Whether nothing that it leaves could be seen from another connection. */
  boolean isUndoable() {
    return effects == SideEffects.UNDOABLE;
  }

  boolean needsReset(long now, long schemaVersion) {
    return effects != SideEffects.NONE
        || verdictVersion != schemaVersion
        || now - verdictAt > RECENT;
  }

  boolean lacksVerdict(long now, long schemaVersion) {
    return effects == null
        || verdictVersion != schemaVersion
        || now - verdictAt >= VERDICT_LIFETIME;
  }

  /** Whether to renew a verdict that still holds, since other programs change the schema too. */
  boolean isVerdictAging(long now) {
    return now - askedAt >= RENEW_AFTER;
  }

  /**
   * Counts an unshared run. Returns whether there are so many that a query of the catalogue pays.
   */
  boolean countRunAlone(long now) {
    return ++runsSinceAsking >= RUNS_PER_QUESTION
        && (effects == null
            || now - askedAt >= (effects == SideEffects.NONE ? RECENT / 2 : RENEW_AFTER));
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
