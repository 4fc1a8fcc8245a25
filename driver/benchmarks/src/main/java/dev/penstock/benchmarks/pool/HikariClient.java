package dev.penstock.benchmarks.pool;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.Client;
import dev.penstock.benchmarks.client.JdbcClient;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** pgjdbc behind HikariCP. */
final class HikariClient implements PooledClient {
  /** The setting under which callers queue at a semaphore, as is advised for virtual threads. */
  static final String SEMAPHORE = "semaphore";

  private static final Map<String, String> READS =
      Stream.of(Schema.READ, Schema.READ_IN_100_MS, Schema.READ_IN_200_MS)
          .collect(Collectors.toMap(sql -> sql, HikariClient::forJdbc));
  private static final String INSERT = forJdbc(Schema.INSERT);

  /** pgjdbc sends both before one Sync, so they take one round trip and are one transaction. */
  private static final String READ_AS_TENANT =
      "select set_config('app.tenant', ?, true); " + forJdbc(Schema.READ_DOCUMENT);

  private final Work work;
  private final HikariDataSource pool;
  private final @Nullable Semaphore gate;

  /** A thread for each connection, so that started requests never contend for the pool. */
  private final ExecutorService workers;

  HikariClient(Address address, Work work, int size, String setting) {
    this.work = work;
    var config = new HikariConfig();
    config.setJdbcUrl(JdbcClient.url(address));
    config.setUsername(address.user());
    config.setMaximumPoolSize(size);
    config.setAutoCommit(work != Work.TRANSACTION);
    // With blockUntilFilled, this is how long the pool may take to fill.
    config.setInitializationFailTimeout(30_000);
    pool = new HikariDataSource(config);
    gate = setting.equals(SEMAPHORE) ? new Semaphore(size) : null;
    workers = Executors.newFixedThreadPool(size);
  }

  @Override
  public int call(int key) throws SQLException {
    if (gate == null) {
      return borrowAndRun(key);
    }
    gate.acquireUninterruptibly();
    try {
      return borrowAndRun(key);
    } finally {
      gate.release();
    }
  }

  @Override
  public void start(int key, Client.Answer answer) {
    workers.execute(() -> answerAfterCall(key, answer));
  }

  @Override
  public void close() {
    workers.shutdown();
    pool.close();
  }

  private int borrowAndRun(int key) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return switch (work) {
        case READ, MIXED_READ, SLOW_READ -> read(connection, key);
        case TENANT_READ -> readAsTenant(connection, key);
        case INSERT -> insert(connection, key, Schema.valueOf(key));
        case TRANSACTION -> {
          int value = read(connection, key);
          int rows = insert(connection, key, value);
          connection.commit();
          yield PooledClient.inserted(rows, value);
        }
      };
    }
  }

  private int read(Connection connection, int key) throws SQLException {
    String sql = Objects.requireNonNull(READS.get(work.readSql(key)));
    try (PreparedStatement read = connection.prepareStatement(sql)) {
      read.setInt(1, key);
      return sumOfRows(read.executeQuery());
    }
  }

  private static int readAsTenant(Connection connection, int key) throws SQLException {
    try (PreparedStatement both = connection.prepareStatement(READ_AS_TENANT)) {
      both.setString(1, Schema.tenantOf(key));
      both.setInt(2, Schema.documentOf(key));
      both.execute();
      both.getMoreResults();
      return sumOfRows(both.getResultSet());
    }
  }

  private static int insert(Connection connection, int key, int value) throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement(INSERT)) {
      insert.setInt(1, key);
      insert.setInt(2, value);
      return insert.executeUpdate();
    }
  }

  /** No value is zero, so a missing or a further row changes the answer. */
  private static int sumOfRows(ResultSet rows) throws SQLException {
    int sum = 0;
    while (rows.next()) {
      sum += rows.getInt(1);
    }
    return sum;
  }

  private static String forJdbc(String sql) {
    return sql.replaceAll("\\$\\d", "?");
  }
}
