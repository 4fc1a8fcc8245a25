package dev.penstock.model;

import dev.penstock.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The table that programs write, each under its seed, as another driver sees it. */
final class Table implements AutoCloseable {
  private final Connection connection;

  Table(PostgresServer server) throws SQLException {
    connection = DriverManager.getConnection(server.jdbcUrl(), server.user(), server.password());
    execute(
        """
        create schema model;
        create table model.parents (id int primary key);
        create table model.rows (
          seed int8,
          id int check (id > 0),
          parent int references model.parents deferrable initially deferred,
          primary key (seed, id));
        create procedure model.put(int8, int, int, float8) language sql
          as 'insert into model.rows select $1, $2, $3 from pg_sleep($4)'
        """);
  }

  synchronized List<Integer> rows(long seed) throws SQLException {
    try (var query =
        connection.prepareStatement("select id from model.rows where seed = ? order by id")) {
      query.setLong(1, seed);
      List<Integer> ids = new ArrayList<>();
      for (var rows = query.executeQuery(); rows.next(); ) {
        ids.add(rows.getInt(1));
      }
      return ids;
    }
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      execute("set lock_timeout = '30s'; drop schema model cascade");
    }
  }

  private void execute(String sql) throws SQLException {
    try (var statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
