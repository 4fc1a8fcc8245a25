package dev.penstock.internal.protocol;

import dev.penstock.internal.catalogue.StaleTypeGuard;
import dev.penstock.internal.sql.Effect;
import dev.penstock.internal.sql.Sql;
import java.util.Set;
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

  NumberSettings(Pooler pooler) {
    pooled = !pooler.keepsSession();
    pooledMonetary = pooler.settings().containsKey("lc_monetary");
    raiseDue = !pooled;
  }

  /** Whether a statement must be described before it first runs, and send its result in binary. */
  boolean needsBinary(Sql sql) {
    return (pooled && mayRoundFloats() && sql.verb().equals("call"))
        || raiseDue
        || sqlSetFloatDigits
        || sqlSetMonetary
        || pooledMonetary;
  }

  /** Whether a statement may be cached. Its guard would fail once a SET LOCAL has lapsed. */
  boolean allowsCaching(@Nullable StaleTypeGuard guard) {
    return !sqlSetMonetary || guard == null || !guard.coversMoney();
  }

  /** Returns whether this SQL has taken back a change of lc_monetary. */
  boolean onSent(Sql sql) {
    boolean restoresMonetary = sql.has(Effect.RESETS_SETTINGS) && onReset();
    sqlSetMonetary |= sql.has(Effect.CHANGES_MONEY_FORMAT);
    sqlSetFloatDigits |= sql.has(Effect.CHANGES_FLOAT_DIGITS);

    return restoresMonetary;
  }

  /** Every setting goes back to its value at login. Returns whether lc_monetary had another. */
  boolean onReset() {
    boolean restoresMonetary = sqlSetMonetary;
    sqlSetMonetary = false;
    sqlSetFloatDigits = false;
    raiseDue = !pooled && mayRoundFloats();
    return restoresMonetary;
  }

  /**
   * A request is about to be sent outside any transaction. Returns whether extra_float_digits must
   * be raised ahead of it, for the session.
   */
  boolean raisesForSession() {
    if (pooled) {
      // Behind a pooler, what SQL sets ends with its transaction.
      sqlSetFloatDigits = false;
      sqlSetMonetary = false;
    } else if (raiseDue && !sqlSetFloatDigits) {
      raiseDue = false;
      return true;
    }
    return false;
  }

  /**
   * Whether it must be raised in the request's own transaction. Behind a pooler nothing may outlast
   * that. It takes the snapshot, so it precedes only what would do so anyway.
   */
  boolean raisesForTransaction(Request request) {
    return pooled && mayRoundFloats() && !sqlSetFloatDigits && readsRows(request);
  }

  private static boolean readsRows(Request request) {
    if (request.form() == Request.Form.COPY_OUT) {
      return true;
    } else if (request.scanned().statementCount() > 1) {
      // Nothing may precede a statement that chooses the transaction's snapshot.
      return !Set.of("begin", "start", "set", "lock").contains(request.scanned().verb())
          && !request.scanned().has(Effect.BEGINS_TRANSACTION);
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
