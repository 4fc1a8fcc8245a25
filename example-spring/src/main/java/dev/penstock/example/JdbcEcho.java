package dev.penstock.example;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** The query of both pgjdbc routes. pgjdbc keeps it prepared on the server between calls. */
final class JdbcEcho {
  private JdbcEcho() {}

  static String echo(Connection connection, String val) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement("select ? as t")) {
      statement.setString(1, val);
      try (ResultSet rows = statement.executeQuery()) {
        rows.next();
        return rows.getString("t");
      }
    }
  }
}
