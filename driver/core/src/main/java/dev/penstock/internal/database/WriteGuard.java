package dev.penstock.internal.database;

import dev.penstock.api.Database;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.sql.Effect;
import dev.penstock.internal.sql.Sql;
import java.util.Collections;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the writes that would commit alone inside an {@link OuterTransaction}, and so survive its
 * rollback. What the text does not show to be a write runs read-only, so that the server judges.
 */
public final class WriteGuard {
  /** The transaction whose work this thread is continuing, in a callback of the driver's. */
  private static final ThreadLocal<@Nullable OuterTransaction> CONTINUED = new ThreadLocal<>();

  /** A read-only transaction allows these: the large objects' before PostgreSQL 16. */
  private static final Set<String> WRITE_WHEN_READ_ONLY =
      Set.of(
          "pg_notify lo_creat lo_create lo_from_bytea lo_import lo_put lo_truncate lo_unlink lowrite"
              .split(" "));

  /** A read-only transaction refuses nextval, though no rollback would undo it anyway. */
  private static final Set<String> DRAW_NUMBERS =
      Set.of("nextval", "pg_get_serial_sequence", "generate_series");

  private final Supplier<@Nullable OuterTransaction> ofThread;
  private final String message;

  private WriteGuard(Supplier<@Nullable OuterTransaction> ofThread, String message) {
    this.ofThread = ofThread;
    this.message = message;
  }

  /**
   * Guards a database that Penstock built.
   *
   * @param ofThread finds the transaction that the calling thread has begun, if any
   * @param message that of each refusal
   */
  public static void install(
      Database database, Supplier<@Nullable OuterTransaction> ofThread, String message) {
    ((PenstockDatabase) database).engine.writeGuard = new WriteGuard(ofThread, message);
  }

  /** Runs the application's callback as a part of the transaction, if there is one. */
  public static void within(@Nullable OuterTransaction outer, Runnable callback) {
    if (outer == null) {
      callback.run();
      return;
    }
    OuterTransaction before = CONTINUED.get();
    CONTINUED.set(outer);
    try {
      callback.run();
    } finally {
      CONTINUED.set(before);
    }
  }

  /** The same callback, for another thread to run within the transaction that this one is in. */
  static Runnable handedOver(Runnable callback) {
    OuterTransaction outer = CONTINUED.get();
    return outer == null ? callback : () -> within(outer, callback);
  }

  /** The open transaction around the calling thread, if any. */
  @Nullable OuterTransaction find() {
    OuterTransaction outer = CONTINUED.get();
    if (outer == null || !outer.isOpen()) {
      outer = ofThread.get();
    }
    return outer != null && outer.isOpen() ? outer : null;
  }

  /** Makes a job read-only, or says why it must not even be tried. */
  @Nullable PenstockException restrict(Job<?> job) {
    Sql sql = job.scanned();
    Set<String> functions = sql.functions();
    // Past a BEGIN or COMMIT of its own, a script would no longer be read-only.
    if (sql.has(Effect.WRITES)
        || sql.has(Effect.BEGINS_TRANSACTION)
        || sql.has(Effect.ENDS_TRANSACTION)
        || !Collections.disjoint(functions, WRITE_WHEN_READ_ONLY)) {
      return refusal(job.sql(), null);
    }
    job.readOnly = !(functions.contains("nextval") && DRAW_NUMBERS.containsAll(functions));
    return null;
  }

  /** The server's refusal of a write, with its cure. Any other failure stays as it is. */
  RuntimeException explain(RuntimeException failure, String sql) {
    return Failures.hasState(failure, Failures.READ_ONLY) ? refusal(sql, failure) : failure;
  }

  private PenstockException refusal(String sql, @Nullable Throwable cause) {
    return Failures.of(Failures.READ_ONLY, message, sql, cause);
  }
}
