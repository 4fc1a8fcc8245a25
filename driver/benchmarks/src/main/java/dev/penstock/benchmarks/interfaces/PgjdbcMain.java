package dev.penstock.benchmarks.interfaces;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.CopyOut;

/** The pgjdbc client. {@code -c} takes a JDBC URL, and {@code -a} reads through a cursor. */
public final class PgjdbcMain extends JavaClient {
  private static final int FETCH_SIZE = 10_000;

  private final Properties settings = new Properties();

  private PgjdbcMain(String... words) {
    super(words);
    Arguments.require(arguments.window == 1, "JDBC has no pipelines.");
    // Saves a round trip at each login.
    settings.setProperty("assumeMinServerVersion", "10");
    settings.setProperty("gssEncMode", "disable");
    settings.setProperty("prepareThreshold", "1");
    if (!arguments.prepared && !arguments.rowByRow) {
      settings.setProperty("preferQueryMode", "simple");
    }
  }

  public static void main(String[] words) throws Exception {
    new PgjdbcMain(words).run();
  }

  @Override
  void connectAndRun(int firstKey, int lastKey) throws SQLException {
    try (Connection connection = new Driver().connect(arguments.connection, settings)) {
      Arguments.require(connection != null, "-c must begin with jdbc:postgresql:");
      if (arguments.rowByRow) {
        // pgjdbc opens a cursor only in a transaction.
        connection.setAutoCommit(false);
        connection.unwrap(PGConnection.class).setDefaultFetchSize(FETCH_SIZE);
      }
      if (arguments.copy) {
        copy(connection.unwrap(PGConnection.class).getCopyAPI(), firstKey, lastKey);
      } else if (arguments.prepared) {
        selectPrepared(connection, firstKey, lastKey);
      } else {
        select(connection, firstKey, lastKey);
      }
    }
  }

  private void select(Connection connection, int firstKey, int lastKey) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (int key = firstKey; key <= lastKey; key++) {
        print(statement.executeQuery(arguments.sqlFor(key)));
      }
    }
  }

  private void selectPrepared(Connection connection, int firstKey, int lastKey)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(arguments.sqlWith("?"))) {
      for (int key = firstKey; key <= lastKey; key++) {
        if (arguments.hasKey()) {
          statement.setInt(1, key);
        }
        print(statement.executeQuery());
      }
    }
  }

  private void copy(CopyManager copier, int firstKey, int lastKey) throws SQLException {
    for (int key = firstKey; key <= lastKey; key++) {
      CopyOut rows = copier.copyOut(arguments.sqlFor(key));
      for (byte[] line; (line = rows.readFromCopy()) != null; ) {
        printer.copyRow(line, 0, line.length);
      }
    }
  }

  private void print(ResultSet rows) throws SQLException {
    try (rows) {
      int columns = rows.getMetaData().getColumnCount();
      while (rows.next()) {
        for (int column = 0; column < columns; column++) {
          printer.value(column, rows.getString(column + 1));
        }
        printer.endRow();
      }
    }
  }
}
