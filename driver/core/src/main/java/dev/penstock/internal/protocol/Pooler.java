package dev.penstock.internal.protocol;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.sql.Effect;
import dev.penstock.internal.sql.LocalSettings;
import dev.penstock.internal.sql.Sql;
import dev.penstock.internal.sql.Statement;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All the rules that depend on a pooler such as PgBouncer, which may give each transaction another
 * server process. The rest of the driver asks here. Without one, it asks {@link #NONE}.
 *
 * @param byTransaction false only for {@link #NONE}
 * @param settings what would otherwise be set at login, and so is set in each transaction
 * @param takesTurns whether each transaction must wait for the one before. A PgBouncer too old for
 *     prepared statements can give its server away while it holds the first half of the next.
 */
public record Pooler(boolean byTransaction, Map<String, String> settings, boolean takesTurns) {
  /** A server process of the connection's own. */
  public static final Pooler NONE = new Pooler(false, Map.of(), false);

  /**
   * Whether what is set for the session stays with this connection. If not, the driver sets all for
   * one transaction only, and has nothing to wipe afterwards.
   */
  public boolean keepsSession() {
    return !byTransaction;
  }

  /**
   * Whether to believe what was reported at login of standby and read-only. A pooler repeats old
   * news.
   */
  public boolean reportsRole() {
    return !byTransaction;
  }

  /** Whether a COMMIT may leave without a Sync of its own, for which a pooler would wait. */
  public boolean allowsSharedSync() {
    return !byTransaction;
  }

  /** How many statements may travel together, if this many are wanted. */
  public int depth(int wanted) {
    return takesTurns ? 1 : wanted;
  }

  /** Null unless the pooler shares named statements among its clients. */
  @Nullable PoolerNaming naming(SchemaVersion schema, int capacity) {
    return byTransaction ? new PoolerNaming(schema, capacity) : null;
  }

  /** Why something that needs one server process throughout cannot work, if it cannot. */
  public @Nullable PenstockException refusal(String what) {
    return byTransaction ? refused(what, null) : null;
  }

  /** Why a call that can commit midway cannot have settings of its own, if it cannot. */
  public @Nullable PenstockException refusal(LocalSettings own, String sql) {
    String message =
        "Under transaction_pooling, what follows a commit would run without the settings %s. Run this inside a transaction.";
    return byTransaction
        ? Failures.of(Failures.NOT_SUPPORTED, message.formatted(own), sql, null)
        : null;
  }

  /**
   * Whether nothing may be sent behind a request until it is answered. It must always be known
   * whether a transaction is open, which only a query cannot change.
   */
  boolean fences(Request request) {
    return byTransaction
        && request.scope() != Request.Scope.BEGIN
        && request.scope() != Request.Scope.TRANSACTION
        && (takesTurns || !request.scanned().isQuery());
  }

  /** Why SQL must not be sent, if it must not. */
  @Nullable PenstockException refusal(Sql scanned, boolean inTransaction) {
    if (!byTransaction || (scanned.isQuery() && !scanned.has(Effect.NEEDS_SESSION))) {
      return null;
    }
    String sql = scanned.text();
    for (Iterator<Statement> each = scanned.statements().iterator(); each.hasNext(); ) {
      Statement statement = each.next();
      String verb = statement.verb().toUpperCase(Locale.ROOT);
      if (statement.has(Effect.NEEDS_SESSION)) {
        return refused(
            scanned.isQuery() ? "A lock, setting or table that outlasts its transaction" : verb,
            sql);
      }
      // Several statements in one text share a block, in which a procedure cannot commit.
      boolean losesSettings =
          scanned.statementCount() > 1
              ? statement.has(Effect.ENDS_TRANSACTION) && each.hasNext()
              : !inTransaction && (verb.equals("CALL") || verb.equals("DO"));
      if (losesSettings && !settings.isEmpty()) {
        String message =
            "Under transaction_pooling, what follows a commit would run without the settings %s, so this %s is"
                + " refused. Run each transaction by itself, and a CALL or DO inside one.";
        return Failures.of(
            Failures.NOT_SUPPORTED, message.formatted(settings.keySet(), verb), sql, null);
      }
    }
    return null;
  }

  private static PenstockException refused(String what, @Nullable String sql) {
    String message =
        "%s cannot work under transaction_pooling, as each transaction may get another server process."
            + " Use a transaction with SET LOCAL, or connect past the pooler.";
    return Failures.of(Failures.NOT_SUPPORTED, message.formatted(what), sql, null);
  }

  /** Adds the cause to an error that the settings may have brought about. */
  void explain(Map<Character, String> error) {
    if (!settings.isEmpty() && Failures.ACTIVE_TRANSACTION.equals(error.get('C'))) {
      String cause =
          ". Under transaction_pooling the settings %s are applied first, in the same transaction."
              + " Run it without them, or past the pooler.";
      error.merge('M', cause.formatted(settings.keySet()), String::concat);
    }
  }
}
