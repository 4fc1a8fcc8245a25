package dev.penstock.example;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** pgjdbc as the 2018 study ran it: one shared connection, blocking the event loop. */
@Component
class SyncEcho implements AutoCloseable {
  private final FailFast connector;
  private @Nullable Connection connection;

  SyncEcho(DatabaseUrl database) {
    connector =
        new FailFast(
            () -> DriverManager.getConnection(database.jdbcUrl(), database.jdbcProperties()));
  }

  String echo(String val) throws SQLException {
    return JdbcEcho.echo(connection(), val);
  }

  private synchronized Connection connection() throws SQLException {
    if (connection == null || connection.isClosed()) {
      connection = connector.connect();
    }
    return connection;
  }

  @Override
  public synchronized void close() throws SQLException {
    if (connection != null) {
      connection.close();
    }
  }
}
