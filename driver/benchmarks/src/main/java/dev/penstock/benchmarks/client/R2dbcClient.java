package dev.penstock.benchmarks.client;

import io.r2dbc.postgresql.PostgresqlConnectionConfiguration;
import io.r2dbc.postgresql.PostgresqlConnectionFactory;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.Readable;
import io.r2dbc.spi.Result;
import io.r2dbc.spi.Statement;
import java.util.Objects;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Any driver of the R2DBC SPI. */
public final class R2dbcClient implements Client.Reading {
  private static final Cells<Readable, RuntimeException> CELLS =
      new Cells<>() {
        @Override
        public <T> T get(Readable row, int index, Class<T> type) {
          return Objects.requireNonNull(row.get(index, type));
        }

        @Override
        public int[] int4Array(Readable row, int index) {
          return Cells.unboxed(get(row, index, Integer[].class));
        }
      };

  private final Connection connection;

  public R2dbcClient(ConnectionFactory factory) {
    connection = Objects.requireNonNull(Mono.from(factory.create()).block());
  }

  /** Penstock, for a user and any password as they stand in a URL. */
  public static ConnectionFactory penstock(Address address, String login) {
    return ConnectionFactories.get(
        "r2dbc:penstock://%s@%s:%s/%s?sslMode=disable"
            .formatted(login, address.host(), address.port(), address.database()));
  }

  /** r2dbc-postgresql, with its statement cache and binary results. */
  public static PostgresqlConnectionFactory factory(Address address) {
    return new PostgresqlConnectionFactory(options(address).build());
  }

  public static PostgresqlConnectionConfiguration.Builder options(Address address) {
    return PostgresqlConnectionConfiguration.builder()
        .host(address.host())
        .port(address.port())
        .database(address.database())
        .username(address.user())
        .forceBinary(true)
        .preparedStatementCacheQueries(-1)
        .tcpNoDelay(true);
  }

  @Override
  public void echo(int value, Answer answer) {
    answer(
        answer,
        execute(Sql.ECHO, value)
            .concatMap(result -> result.map(row -> row.get(0, Integer.class)))
            .reduce(Integer::sum));
  }

  @Override
  public void transaction(int firstValue, Answer answer) {
    Mono<Integer> rows =
        sumOfCounts(Flux.fromIterable(Sql.TRANSACTION).flatMap(sql -> execute(sql, firstValue)));
    answer(answer, inTransaction(rows));
  }

  @Override
  public void batch(int firstValue, int rows, Answer answer) {
    Statement insert = connection.createStatement(Sql.INSERT).bind(0, firstValue);
    for (int i = 1; i < rows; i++) {
      insert.add().bind(0, firstValue + i);
    }
    // Without a transaction, each row would commit by itself.
    answer(answer, inTransaction(sumOfCounts(Flux.from(insert.execute()))));
  }

  @Override
  public void read(Table table, Answer answer) {
    Flux.from(connection.createStatement(table.select).execute())
        .concatMap(result -> result.map(row -> table.read(CELLS, row)))
        .collectList()
        .subscribe(
            records -> answer.acceptRecords(records, null), error -> answer.accept(null, error));
  }

  @Override
  public void close() {
    Mono.from(connection.close()).block();
  }

  private Mono<Integer> inTransaction(Mono<Integer> work) {
    return Mono.from(connection.beginTransaction())
        .then(work)
        .delayUntil(sum -> connection.commitTransaction());
  }

  private Flux<Result> execute(String sql, int value) {
    return Flux.from(connection.createStatement(sql).bind(0, value).execute());
  }

  private static Mono<Integer> sumOfCounts(Flux<Result> results) {
    return results.concatMap(Result::getRowsUpdated).reduce(Long::sum).map(Math::toIntExact);
  }

  private static void answer(Answer answer, Mono<Integer> result) {
    result.subscribe(sum -> answer.accept(sum, null), error -> answer.accept(null, error));
  }
}
