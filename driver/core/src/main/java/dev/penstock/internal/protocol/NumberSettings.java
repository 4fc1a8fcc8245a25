package dev.penstock.internal.protocol;

import dev.penstock.internal.catalogue.StaleTypeGuard;
import dev.penstock.internal.sql.Effect;
import dev.penstock.internal.sql.Sql;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a connection's values independent of extra_float_digits and lc_monetary, neither of which
 * the server reports.
 *
 * <p>Below 1, extra_float_digits rounds every float that comes as text. So it is raised ahead of
 * the first request, in the same flight: PgBouncer would refuse it in the startup message. Where
 * the application's own SQL sets it, it stays as set, and results come in binary.
 *
 * <p>Money's format is looked up like a type, which for a first execution happens after it ran.
 * Where SQL changes lc_monetary, that could be too late, so statements are described first.
 */
final class NumberSettings {

  private final boolean pooled;

  /** Whether lc_monetary is set in each transaction, which a lookup of its own would miss. */
  private final boolean pooledMonetary;

  /** Whether the server's own extra_float_digits is too low. Null until it has answered. */
  private @Nullable Boolean roundsFloats;

  /** Whether the session may be back at the server's own extra_float_digits. */
  private boolean raiseDue;

  private boolean sqlSetFloatDigits;
  private boolean sqlSetMonetary;

  NumberSettings(@Nullable Pooler pooler) {
    pooled = pooler != null;
    pooledMonetary = pooler != null && pooler.settings().containsKey("lc_monetary");
    raiseDue = !pooled;
  }

  /** Whether a statement must be described before it first runs, and send its result in binary. */
  boolean needsBinary() {
    return raiseDue || sqlSetFloatDigits || sqlSetMonetary || pooledMonetary;
  }

  /** Whether a statement may be cached. Its guard would fail once a SET LOCAL has lapsed. */
  boolean allowsCaching(@Nullable StaleTypeGuard guard) {
    return !sqlSetMonetary || guard == null || !guard.coversMoney();
  }

  /** Returns whether this SQL has taken back a change of lc_monetary. */
  boolean onSent(Sql sql) {
    boolean resets = sql.has(Effect.RESETS_SETTINGS);
    boolean restoresMonetary = resets && sqlSetMonetary;
    sqlSetMonetary = sql.has(Effect.CHANGES_MONEY_FORMAT) || (sqlSetMonetary && !resets);
    sqlSetFloatDigits = sql.has(Effect.CHANGES_FLOAT_DIGITS) || (sqlSetFloatDigits && !resets);
    raiseDue |= resets && !pooled && !sqlSetFloatDigits && mayRoundFloats();
    return restoresMonetary;
  }

  /**
   * A request is about to be sent outside any transaction. Returns what must go ahead of it, in a
   * segment of its own, if anything.
   */
  @Nullable Exchange betweenTransactions() {
    if (pooled) {
      // Behind a pooler, what SQL sets ends with its transaction.
      sqlSetFloatDigits = false;
      sqlSetMonetary = false;
    } else if (raiseDue && !sqlSetFloatDigits) {
      raiseDue = false;
      return new FloatDigitsExchange(this, false);
    }
    return null;
  }

  /**
   * What must go ahead of a request in its own transaction, if anything. Behind a pooler nothing
   * may outlast that. It takes the snapshot, so it precedes only what would do so anyway.
   */
  @Nullable Exchange preludeTo(Request request) {
    return pooled && mayRoundFloats() && !sqlSetFloatDigits && readsRows(request)
        ? new FloatDigitsExchange(this, true)
        : null;
  }

  private static boolean readsRows(Request request) {
    if (request.form() == Request.Form.COPY_OUT) {
      return true;
    }
    String verb = request.scanned().verb();
    // A CALL that stands alone may commit, which it could not do behind another statement.
    return request.scanned().isQuery()
        || verb.equals("fetch")
        || (verb.equals("call") && request.scope() == Request.Scope.TRANSACTION);
  }

  private boolean mayRoundFloats() {
    return roundsFloats == null || roundsFloats;
  }

  /** Only the first answer tells of the server's own value: a later one may see the raised one. */
  void onAnswer(boolean raised) {
    if (roundsFloats == null) {
      roundsFloats = raised;
    }
  }

  /** The raise failed, as when a cancel request hit it. */
  void onFailure() {
    raiseDue = !pooled;
  }
}
