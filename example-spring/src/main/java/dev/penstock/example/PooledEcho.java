package dev.penstock.example;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** pgjdbc as a careful team runs it: HikariCP's ten connections, off the event loop. */
@Component
class PooledEcho implements AutoCloseable {
  private static final int WAIT_MILLIS = 1000;

  private final HikariDataSource pool;
  private final FailFast connector;
  private final ExecutorService workers;

  PooledEcho(DatabaseUrl database) {
    var config = new HikariConfig();
    config.setJdbcUrl(database.jdbcUrl());
    config.setDataSourceProperties(database.jdbcProperties());
    config.setInitializationFailTimeout(-1); // Start even if the database is down.
    config.setConnectionTimeout(WAIT_MILLIS);
    config.setValidationTimeout(WAIT_MILLIS);
    pool = new HikariDataSource(config);
    connector = new FailFast(pool::getConnection);
    // A thread per connection and one queue: no connection idles while a request waits.
    workers = Executors.newFixedThreadPool(pool.getMaximumPoolSize());
  }

  Mono<String> echo(String val) {
    // With subscribeOn, a client's hang-up would interrupt the worker and look like an outage.
    return Mono.create(
        answer ->
            workers.execute(
                () -> {
                  try {
                    answer.success(query(val));
                  } catch (SQLException | RuntimeException e) {
                    answer.error(e);
                  }
                }));
  }

  private String query(String val) throws SQLException {
    try (Connection connection = connector.connect()) {
      return JdbcEcho.echo(connection, val);
    }
  }

  @Override
  public void close() {
    workers.shutdownNow();
    pool.close();
  }
}
