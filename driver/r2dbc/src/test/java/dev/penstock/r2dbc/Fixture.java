package dev.penstock.r2dbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.PostgresServer;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.R2dbcException;
import io.r2dbc.spi.Result;
import io.r2dbc.spi.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A connection to the shared server, and an empty table. */
@Timeout(30)
abstract class Fixture {
  static final PostgresServer SERVER = PostgresServer.shared();

  /** Another program's view of the server. */
  static final Database OTHER = Penstock.connect(SERVER.url());

  static final ConnectionFactory FACTORY = ConnectionFactories.get(url("penstock", SERVER.port()));

  Connection connection;

  static String url(String driver, int port) {
    return "r2dbc:%s://%s:%s@%s:%s/%s"
        .formatted(
            driver, SERVER.user(), SERVER.password(), SERVER.host(), port, SERVER.database());
  }

  @BeforeEach
  void connect() {
    OTHER
        .script(
            """
            drop table if exists item;
            create table item (id serial primary key, n int unique deferrable initially deferred)
            """)
        .join();
    connection = await(FACTORY.create());
  }

  @AfterEach
  void disconnect() {
    await(connection.close());
  }

  static <T> T await(Publisher<T> publisher) {
    return Mono.from(publisher).block();
  }

  static <T> List<T> all(Publisher<T> publisher) {
    return Flux.from(publisher).collectList().block();
  }

  static <T> Flux<T> column(Statement statement, Class<T> type) {
    return Flux.from(statement.execute()).concatMap(result -> result.map(row -> row.get(0, type)));
  }

  static Flux<Long> counts(Statement statement) {
    return Flux.from(statement.execute()).concatMap(Result::getRowsUpdated);
  }

  static String text(Connection on, String sql) {
    return column(on.createStatement(sql), String.class).blockLast();
  }

  Statement sql(String sql) {
    return connection.createStatement(sql);
  }

  void run(String sql) {
    counts(sql(sql)).blockLast();
  }

  static List<Integer> committed() {
    return OTHER.sql("select n from item order by n").list(Integer.class).join();
  }

  static R2dbcException assertFails(Publisher<?> publisher, String sqlState) {
    R2dbcException failure = catchThrowableOfType(R2dbcException.class, () -> all(publisher));
    assertThat(failure).isNotNull();
    assertThat(failure.getSqlState()).as(failure.getMessage()).isEqualTo(sqlState);
    return failure;
  }
}
