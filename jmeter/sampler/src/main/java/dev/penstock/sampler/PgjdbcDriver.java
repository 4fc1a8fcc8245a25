package dev.penstock.sampler;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** pgjdbc behind HikariCP, both with their default settings. */
final class PgjdbcDriver implements Driver {
  private final HikariDataSource pool;

  PgjdbcDriver(JdbcUrl url, int connections) {
    var config = new HikariConfig();
    config.setDriverClassName(org.postgresql.Driver.class.getName());
    config.setJdbcUrl(url.url());
    config.setDataSourceProperties(url.properties());
    config.setMaximumPoolSize(connections);
    config.setInitializationFailTimeout(-1); // A failure belongs to the sample that meets it.
    pool = new HikariDataSource(config);
  }

  @Override
  public @Nullable Failure run(TypedStep step, ArgumentFile.Line line) {
    // When a connection comes back, the pool rolls back what is open and restores auto-commit.
    try (Connection connection = pool.getConnection()) {
      if (step.isTransaction()) {
        connection.setAutoCommit(false);
      }
      for (TypedStatement statement : step.statements()) {
        run(connection, statement, line);
      }
      if (step.isTransaction()) {
        connection.commit();
      }
      return null;
    } catch (SQLException e) {
      return failureOf(e);
    }
  }

  static void run(Connection connection, TypedStatement typed, ArgumentFile.Line line)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(typed.jdbcSql())) {
      int position = 0;
      for (Object argument : typed.argumentsIn(line)) {
        statement.setObject(++position, argument);
      }
      if (statement.execute()) {
        ResultSet rows = statement.getResultSet();
        int columns = rows.getMetaData().getColumnCount();
        while (rows.next()) {
          for (int column = 1; column <= columns; column++) {
            rows.getObject(column);
          }
        }
      }
    }
  }

  static Failure failureOf(SQLException e) {
    return Failure.of(e.getSQLState(), messageOf(e));
  }

  /** Without the detail and the context, which may hold values. */
  static String messageOf(SQLException e) {
    ServerErrorMessage server = e instanceof PSQLException own ? own.getServerErrorMessage() : null;
    return String.valueOf(server == null ? e.getMessage() : server.getMessage());
  }

  @Override
  public void close() {
    pool.close();
  }
}
