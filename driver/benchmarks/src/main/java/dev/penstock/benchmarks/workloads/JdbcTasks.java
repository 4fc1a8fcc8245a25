package dev.penstock.benchmarks.workloads;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.JdbcClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;

/** pgjdbc behind HikariCP. It blocks, so its futures are complete when it returns them. */
final class JdbcTasks implements Tasks.CopyingIn, Tasks.CopyingOut {
  private static final int FETCH_SIZE = 1000;
  private static final String INSERT = Item.INSERT.replaceAll("\\$\\d", "?");
  private static final CompletableFuture<?> DONE = CompletableFuture.completedFuture(true);

  private final HikariDataSource pool;
  private final boolean cursor;

  JdbcTasks(Address address) {
    this(address, false);
  }

  /** With a cursor, rows are fetched in parts, so that their bytes are not all kept at once. */
  JdbcTasks(Address address, boolean cursor) {
    this.cursor = cursor;
    var config = new HikariConfig();
    config.setJdbcUrl(JdbcClient.url(address));
    config.setUsername(address.user());
    config.setMaximumPoolSize(POOL_SIZE);
    // Otherwise it would fill the pool during someone's turn.
    config.setMinimumIdle(1);
    pool = new HikariDataSource(config);
  }

  @Override
  public List<Integer> integers(String sql) throws SQLException {
    return list(sql, row -> row.getInt(1));
  }

  @Override
  public List<Mixed> mixed() throws SQLException {
    return list(
        Mixed.SELECT,
        row ->
            new Mixed(
                row.getInt(1),
                row.getLong(2),
                row.getBigDecimal(3),
                row.getString(4),
                row.getBoolean(5),
                row.getObject(6, OffsetDateTime.class),
                row.getObject(7, LocalDate.class),
                row.getObject(8, LocalTime.class),
                row.getString(9)));
  }

  @Override
  public List<Point> points() throws SQLException {
    return list(Point.SELECT, row -> Point.READER.readValue(row.getBytes(1)));
  }

  @Override
  public CompletableFuture<?> insert(Item item) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      insertOn(connection, item);
    }
    return DONE;
  }

  @Override
  public CompletableFuture<?> insertInTransaction(Item item) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      insertOn(connection, item);
      connection.commit();
    }
    return DONE;
  }

  @Override
  public long copyIn(Path csv) throws IOException, SQLException {
    try (Connection connection = pool.getConnection();
        InputStream bytes = Files.newInputStream(csv)) {
      return copying(connection).copyIn(CopyFormat.CSV.copyIn(), bytes);
    }
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // A chunk starts where its array does.
  public long copyIn(List<Item> items, CopyFormat format) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      CopyIn copy = copying(connection).copyIn(format.copyIn());
      for (ByteBuffer chunk : format.chunks(items)) {
        copy.writeToCopy(chunk.array(), 0, chunk.limit());
      }
      return copy.endCopy();
    }
  }

  @Override
  public long copyOut(OutputStream csv) throws IOException, SQLException {
    try (Connection connection = pool.getConnection()) {
      return copying(connection).copyOut(Item.COPY_OUT, csv);
    }
  }

  @Override
  public CompletableFuture<?> borrow() throws SQLException {
    pool.getConnection().close();
    return DONE;
  }

  @Override
  public void close() {
    pool.close();
  }

  private <T> List<T> list(String sql, RowReader<T> reader) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement select = connection.prepareStatement(sql)) {
      // pgjdbc heeds a fetch size only in a transaction, which the pool ends.
      connection.setAutoCommit(!cursor);
      select.setFetchSize(FETCH_SIZE);
      var values = new ArrayList<T>();
      try (ResultSet rows = select.executeQuery()) {
        while (rows.next()) {
          values.add(reader.read(rows));
        }
      }
      return values;
    }
  }

  private static void insertOn(Connection connection, Item item) throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement(INSERT)) {
      insert.setInt(1, item.id());
      insert.setString(2, item.name());
      insert.setObject(3, item.created());
      insert.executeUpdate();
    }
  }

  private static CopyManager copying(Connection connection) throws SQLException {
    return connection.unwrap(PGConnection.class).getCopyAPI();
  }

  private interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }
}
