package dev.penstock.internal.database;

import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.internal.engine.Engine;
import dev.penstock.internal.engine.Lease;
import dev.penstock.internal.engine.Transaction;
import dev.penstock.internal.sql.LocalSettings;
import dev.penstock.internal.wire.Unicode;
import java.util.Objects;

/** Lets the Spring starter use the everyday API in a transaction that it did not begin. */
public final class Clients {
  private Clients() {}

  /**
   * A client whose calls run in an open transaction, which its owner must end. Its users must share
   * one, since only that knows of their savepoints.
   */
  public static SqlClient inTransaction(Engine engine, Lease lease, Transaction transaction) {
    return BodyScope.joining(new PoolClient(engine, LocalSettings.NONE), lease, transaction).client;
  }

  /** The same query for another client. Its own settings beat that one's. */
  public static Query on(SqlClient client, Query query) {
    return ((PenstockQuery) query).on((Client) client);
  }

  /** The text of a setting's value, as {@link SqlClient#with} takes it. */
  public static String settingText(String name, Object value) {
    String text =
        value instanceof Enum<?> constant
            ? constant.name()
            : Objects.requireNonNull(value, "value").toString();
    if (name.isEmpty() || !Unicode.fitsCString(name) || !Unicode.fitsCString(text)) {
      throw new IllegalArgumentException(
          "A setting needs a name, and neither that nor its value may hold a NUL.");
    }
    return text;
  }

  /** The connection of a transaction's client. */
  public static Lease lease(SqlClient client) {
    return Objects.requireNonNull(((Client) client).scope()).lease;
  }

  /** Keeps the transaction of a client from committing. */
  public static void fail(SqlClient client, Throwable cause) {
    Objects.requireNonNull(((Client) client).scope()).fail(cause);
  }
}
