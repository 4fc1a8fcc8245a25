package dev.penstock.internal.database;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.sql.Effect;
import dev.penstock.internal.sql.Sql;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Refuses the statements that would not do what they say where they are run. */
final class Verbs {

  private Verbs() {}

  /**
   * Why a single statement is refused, if it is.
   *
   * @param pinned whether it would run in a transaction or a session
   */
  static @Nullable PenstockException misuse(Sql sql, boolean pinned) {
    String verb = sql.verb();
    String cure =
        switch (verb) {
          case "begin", "start", "commit", "end", "rollback", "abort" ->
              sql.has(Effect.ENDS_PREPARED) ? null : "transaction() begins and ends transactions";
          case "savepoint", "release" ->
              pinned ? "a transaction() inside another is a savepoint" : "use transaction()";
          case "listen", "unlisten" -> "use the Database's listen()";
          case "prepare" ->
              sql.has(Effect.ENDS_TRANSACTION)
                  ? "run the whole transaction as one script()"
                  : pinned ? null : "statements are prepared for you; or use session()";
          case "set", "reset" ->
              pinned ? null : "use session(), transaction() or the builder's setting()";
          case "declare", "deallocate", "discard", "load" -> pinned ? null : "use session()";
          default -> null;
        };
    if (cure == null) {
      return null;
    }
    String message = "%s cannot run through sql()%s: %s.";
    return Failures.of(
        Failures.NOT_SUPPORTED,
        message.formatted(
            verb.toUpperCase(Locale.ROOT),
            pinned ? "" : " on a Database, whose connections are shared",
            cure),
        sql.text(),
        null);
  }

  static @Nullable PenstockException misuseInBatch(Sql sql) {
    return sql.verb().equals("copy")
        ? Failures.of(
            Failures.NOT_SUPPORTED, "A batch cannot COPY. Use copyIn or copyOut.", sql.text(), null)
        : null;
  }

  /** Why SQL is no COPY in the given direction, if it is not. */
  static @Nullable PenstockException notCopy(String sql, boolean in) {
    Sql scanned = Sql.of(sql);
    if (scanned.verb().equals("copy") && scanned.has(in ? Effect.COPIES_IN : Effect.COPIES_OUT)) {
      return Failures.inSql(sql);
    }
    String message =
        in
            ? "copyIn takes SQL such as: copy items from stdin (format csv)"
            : "copyOut takes SQL such as: copy items to stdout (format csv)";
    return Failures.of(Failures.NOT_SUPPORTED, message, sql, null);
  }
}
