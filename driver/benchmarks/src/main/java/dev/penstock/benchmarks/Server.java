package dev.penstock.benchmarks;

import dev.penstock.benchmarks.client.Address;
import dev.penstock.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A throwaway server, and the harness's own connection to it. */
public final class Server {
  private final PostgresServer postgres;
  private final Connection connection;

  /** Makes the server trust its user, and connects. The caller closes both. */
  public Server(PostgresServer postgres) throws SQLException {
    this.postgres = postgres;
    postgres.authenticate(postgres.user(), "trust");
    connection =
        DriverManager.getConnection(postgres.jdbcUrl(), postgres.user(), postgres.password());
  }

  public PostgresServer postgres() {
    return postgres;
  }

  public Address address() {
    return new Address(postgres.host(), postgres.port(), postgres.database(), postgres.user());
  }

  /** It is pgjdbc's, so that Penstock never checks itself. */
  public Connection connection() {
    return connection;
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** The first value of a query's first row. */
  public long number(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      rows.next();
      return rows.getLong(1);
    }
  }

  String version() throws SQLException {
    return connection.getMetaData().getDatabaseProductVersion();
  }

  /** Frees any locks that a failed contender still holds. */
  void endOpenTransactions() throws SQLException {
    execute(
        "select pg_terminate_backend(pid) from pg_stat_activity where backend_type = 'client backend'"
            + " and state <> 'idle' and pid <> pg_backend_pid()");
  }
}
