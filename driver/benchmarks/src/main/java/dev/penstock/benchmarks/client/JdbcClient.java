package dev.penstock.benchmarks.client;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** pgjdbc, with statements prepared once and binary results. */
public final class JdbcClient implements Client.Reading, Client.Storing {
  private static final int FETCH_SIZE = 1000;

  private final Mode mode;
  private final Connection connection;
  private final PreparedStatement echo;
  private final PreparedStatement insert;
  private final PreparedStatement insertRecord;
  private final List<PreparedStatement> transaction = new ArrayList<>();

  public JdbcClient(Address address, Mode mode) throws SQLException {
    this.mode = mode;
    String options = "&reWriteBatchedInserts=" + (mode == Mode.REWRITE);
    connection = DriverManager.getConnection(url(address) + options, address.user(), "");
    echo = prepare(Sql.ECHO);
    insert = prepare(Sql.INSERT);
    insertRecord = prepare(Sql.INSERT_RECORD);
    for (String sql : Sql.TRANSACTION) {
      transaction.add(prepare(sql));
    }
  }

  public static String url(Address address) {
    return address.jdbcUrl() + "?prepareThreshold=1";
  }

  @Override
  public void echo(int value, Answer answer) {
    run(
        true,
        answer,
        () -> {
          echo.setInt(1, value);
          int sum = 0;
          try (ResultSet rows = echo.executeQuery()) {
            while (rows.next()) {
              sum += rows.getInt(1);
            }
          }
          return sum;
        });
  }

  @Override
  public void transaction(int firstValue, Answer answer) {
    run(
        false,
        answer,
        () -> {
          int rows = 0;
          for (PreparedStatement statement : transaction) {
            statement.setInt(1, firstValue);
            rows += statement.executeUpdate();
          }
          connection.commit();
          return rows;
        });
  }

  @Override
  public void batch(int firstValue, int rows, Answer answer) {
    run(
        false,
        answer,
        () -> {
          for (int i = 0; i < rows; i++) {
            insert.setInt(1, firstValue + i);
            insert.addBatch();
          }
          int inserted = IntStream.of(insert.executeBatch()).sum();
          connection.commit();
          return inserted;
        });
  }

  @Override
  public synchronized void read(Table table, Answer answer) {
    try (PreparedStatement select = prepare(table.select)) {
      // pgjdbc heeds a fetch size only in a transaction.
      connection.setAutoCommit(mode != Mode.CURSOR);
      select.setFetchSize(FETCH_SIZE);
      List<Record> records = JdbcRecords.read(select, table);
      connection.setAutoCommit(true);
      answer.acceptRecords(records, null);
    } catch (SQLException e) {
      answer.accept(null, e);
    }
  }

  @Override
  public void store(List<Table.Mixed> records, Answer answer) {
    if (mode == Mode.COPY) {
      run(true, answer, () -> JdbcRecords.copy(connection, records));
    } else {
      run(
          false,
          answer,
          () -> {
            int inserted = JdbcRecords.insert(insertRecord, records);
            connection.commit();
            return inserted;
          });
    }
  }

  @Override
  public boolean blocks() {
    return true;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private PreparedStatement prepare(String sql) throws SQLException {
    return connection.prepareStatement(sql.replaceAll("\\$\\d", "?"));
  }

  private synchronized void run(boolean autoCommit, Answer answer, Work work) {
    try {
      connection.setAutoCommit(autoCommit);
      answer.accept(work.run(), null);
    } catch (SQLException e) {
      answer.accept(null, e);
    }
  }

  /** What is changed from the defaults. */
  public enum Mode {
    PLAIN,
    /** Fetches rows in parts, so that their bytes are not all kept at once. */
    CURSOR,
    /** Rewrites a batch into inserts of many rows. */
    REWRITE,
    /** Stores records through CopyManager. */
    COPY
  }

  private interface Work {
    int run() throws SQLException;
  }
}
