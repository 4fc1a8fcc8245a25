package dev.penstock.internal.protocol;

import dev.penstock.internal.sql.Effect;
import dev.penstock.internal.sql.Sql;

/**
 * Drops a connection's cached statements whenever one may no longer mean what its text would mean
 * now. It acts when SQL is sent, and not when it is answered, because more may be sent in between.
 */
final class CacheInvalidator {
  private final StatementCache cache;
  private final SchemaVersion schema;
  private long knownVersion;

  // What the open transaction has changed, which its end may take back.
  private boolean schemaChanged;
  private boolean parsingChanged;

  /** Whether DDL has run here that the pool's other connections have yet to hear of. */
  private boolean ddlUnannounced;

  CacheInvalidator(StatementCache cache, SchemaVersion schema) {
    this.cache = cache;
    this.schema = schema;
  }

  /** To be called before the cache is searched. */
  void checkSchemaVersion() {
    long version = schema.current();
    if (version != knownVersion) {
      knownVersion = version;
      cache.evictAll();
    }
  }

  void onSent(Sql sql) {
    boolean ends = sql.has(Effect.ENDS_TRANSACTION);
    boolean mayUndo = ends || sql.has(Effect.ROLLS_BACK_TO_SAVEPOINT);
    boolean changesSchema = sql.has(Effect.CHANGES_SCHEMA);
    boolean changesParsing =
        sql.has(Effect.CHANGES_PARSING)
            || (sql.has(Effect.RESETS_SESSION) && cache.isSessionAltered());
    if (changesSchema || (mayUndo && schemaChanged) || sql.has(Effect.DEALLOCATES_ALL)) {
      cache.evictAll();
    }
    // A pooler would hand back the statement that it prepared before this transaction's DDL.
    if (changesParsing
        || (mayUndo && parsingChanged)
        || (changesSchema && cache.isSharedByPooler())) {
      cache.onSessionAltered();
    }
    schemaChanged = changesSchema || (schemaChanged && !ends);
    parsingChanged = changesParsing || (parsingChanged && !ends);
  }

  /** The server has run some of this SQL, or may have. */
  void onRun(Sql sql) {
    // A prepared transaction may hold DDL that was announced before it took effect.
    ddlUnannounced |=
        sql.has(Effect.CHANGES_SCHEMA) || (sql.has(Effect.ENDS_PREPARED) && schema.hasSeenDdl());
  }

  /** A transaction may have committed, so that other connections now see what it defined. */
  void onPossibleCommit(boolean stillInTransaction) {
    if (ddlUnannounced) {
      ddlUnannounced = stillInTransaction;
      schema.onDdl();
    }
  }

  /** No transaction is open, and nothing is in flight. */
  void onIdle() {
    schemaChanged = false;
    parsingChanged = false;
    if (cache.isSharedByPooler()) {
      cache.onSessionReset(); // the next transaction may run on another server process
    }
  }

  void onStaleStatement() {
    schema.onStaleStatement();
  }
}
