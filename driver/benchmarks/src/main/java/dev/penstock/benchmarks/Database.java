package dev.penstock.benchmarks;

import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.JdbcRecords;
import dev.penstock.benchmarks.client.Sql;
import dev.penstock.benchmarks.client.Table;
import dev.penstock.testkit.Identity;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.ServerOptions;
import java.lang.reflect.RecordComponent;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** The throwaway server, and the harness's own view of what contenders store in it. */
final class Database implements AutoCloseable {
  private final PostgresServer server;
  private final Connection connection;

  /** Most drivers use TLS whenever it is offered, so it is offered only when asked for. */
  Database(boolean tls) throws SQLException {
    // Background work would land in one contender's turn. A scan bypasses the shared buffers if its
    // table is larger than a quarter of them.
    var options =
        new ServerOptions()
            .settings(
                Map.of(
                    "autovacuum", "off",
                    "checkpoint_timeout", "1d",
                    "max_wal_size", "4GB",
                    "shared_buffers", "256MB"));
    server =
        PostgresServer.start(tls ? options.tls(Identity.named("bench").selfSigned()) : options);
    server.authenticate(server.user(), "trust");
    connection = DriverManager.getConnection(server.jdbcUrl(), server.user(), "");
    execute("create table stored (value int4)");
    execute("create table " + Sql.RECORDS + " (" + Table.MIXED.columns + ")");
    for (Table table : Table.values()) {
      execute("create table " + table + " (" + table.columns + ")");
    }
  }

  Address address() {
    return new Address(server.host(), server.port(), server.database(), server.user());
  }

  String version() throws SQLException {
    return connection.getMetaData().getDatabaseProductVersion();
  }

  void clear() throws SQLException {
    execute("truncate stored, " + Sql.RECORDS);
  }

  void fill(Table table, int rows) throws SQLException {
    execute("truncate " + table);
    List<Record> records = table.records(rows).toList();
    RecordComponent[] components = records.get(0).getClass().getRecordComponents();
    String sql = "insert into " + table + " values (?" + ", ?".repeat(components.length - 1) + ")";
    try (PreparedStatement insert = connection.prepareStatement(sql)) {
      for (Record row : records) {
        for (int i = 0; i < components.length; i++) {
          insert.setObject(i + 1, components[i].getAccessor().invoke(row));
        }
        insert.addBatch();
      }
      insert.executeBatch();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    // Otherwise the first reader would pay for marking the rows as committed.
    execute("vacuum freeze analyze " + table);
  }

  /** Checks that {@link Table#toStore}'s records were committed that many times, value by value. */
  void verifyRecords(int rows, long times) throws SQLException, Problem {
    try (PreparedStatement select = connection.prepareStatement("table " + Sql.RECORDS)) {
      List<Record> found = JdbcRecords.read(select, Table.MIXED);
      if (found.size() != rows * times
          || Table.checksum(found.stream())
              != times * Table.checksum(Table.toStore(rows).stream())) {
        throw new Problem(
            "wrong result: the "
                + found.size()
                + " records stored differ from the "
                + rows * times
                + " sent");
      }
    }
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
