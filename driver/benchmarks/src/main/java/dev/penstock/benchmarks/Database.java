package dev.penstock.benchmarks;

import dev.penstock.benchmarks.client.Address;
import dev.penstock.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;

/** The throwaway server, and the harness's own view of what contenders store in it. */
final class Database implements AutoCloseable {
  private final PostgresServer server;
  private final Connection connection;

  Database() throws SQLException {
    // Background work would land in one contender's turn.
    server =
        PostgresServer.start(
            Map.of("autovacuum", "off", "checkpoint_timeout", "1d", "max_wal_size", "4GB"));
    server.authenticate(server.user(), "trust");
    connection = DriverManager.getConnection(server.jdbcUrl(), server.user(), "");
    execute("create table stored (value int4)");
  }

  Address address() {
    return new Address(server.host(), server.port(), server.database(), server.user());
  }

  String version() throws SQLException {
    return connection.getMetaData().getDatabaseProductVersion();
  }

  void clear() throws SQLException {
    execute("truncate stored");
  }

  /** Checks that exactly the values from 0 up to {@code rows} were committed, each once. */
  void verifyStored(long rows) throws SQLException, Problem {
    String sql =
        "select count(*), count(distinct value) filter (where value >= 0 and value < "
            + rows
            + ") from stored";
    try (Statement statement = connection.createStatement();
        ResultSet found = statement.executeQuery(sql)) {
      found.next();
      if (found.getLong(1) != rows || found.getLong(2) != rows) {
        throw new Problem(
            "wrong result: "
                + found.getLong(1)
                + " rows stored, with "
                + found.getLong(2)
                + " of the "
                + rows
                + " values sent");
      }
    }
  }

  /** Frees any locks that a failed contender still holds. */
  void endOpenTransactions() throws SQLException {
    execute(
        "select pg_terminate_backend(pid) from pg_stat_activity where backend_type = 'client backend'"
            + " and state <> 'idle' and pid <> pg_backend_pid()");
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    try (server) {
      connection.close();
    }
  }
}
