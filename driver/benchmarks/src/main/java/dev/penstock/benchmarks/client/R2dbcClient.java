package dev.penstock.benchmarks.client;

import io.r2dbc.postgresql.PostgresqlConnectionConfiguration;
import io.r2dbc.postgresql.PostgresqlConnectionFactory;
import io.r2dbc.postgresql.api.PostgresqlConnection;
import io.r2dbc.postgresql.api.PostgresqlResult;
import io.r2dbc.postgresql.api.PostgresqlStatement;
import io.r2dbc.spi.Readable;
import java.util.Objects;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** r2dbc-postgresql, with its statement cache and binary results. */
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

  private final PostgresqlConnection connection;

  public R2dbcClient(Address address) {
    var configuration =
        PostgresqlConnectionConfiguration.builder()
            .host(address.host())
            .port(address.port())
            .database(address.database())
            .username(address.user())
            .forceBinary(true)
            .preparedStatementCacheQueries(-1)
            .tcpNoDelay(true)
            .build();
    connection =
        Objects.requireNonNull(new PostgresqlConnectionFactory(configuration).create().block());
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
    answer(
        answer,
        connection.beginTransaction().then(rows).delayUntil(sum -> connection.commitTransaction()));
  }

  @Override
  public void batch(int firstValue, int rows, Answer answer) {
    PostgresqlStatement insert = connection.createStatement(Sql.INSERT).bind(0, firstValue);
    for (int i = 1; i < rows; i++) {
      insert.add().bind(0, firstValue + i);
    }
    // Without a transaction, each row would commit by itself.
    answer(
        answer,
        connection
            .beginTransaction()
            .then(sumOfCounts(insert.execute()))
            .delayUntil(sum -> connection.commitTransaction()));
  }

  @Override
  public void read(Table table, Answer answer) {
    connection
        .createStatement(table.select)
        .execute()
        .concatMap(result -> result.map(row -> table.read(CELLS, row)))
        .collectList()
        .subscribe(
            records -> answer.acceptRecords(records, null), error -> answer.accept(null, error));
  }

  @Override
  public void close() {
    connection.close().block();
  }

  private Flux<PostgresqlResult> execute(String sql, int value) {
    return connection.createStatement(sql).bind(0, value).execute();
  }

  private static Mono<Integer> sumOfCounts(Flux<PostgresqlResult> results) {
    return results
        .concatMap(PostgresqlResult::getRowsUpdated)
        .reduce(Long::sum)
        .map(Math::toIntExact);
  }

  private static void answer(Answer answer, Mono<Integer> result) {
    result.subscribe(sum -> answer.accept(sum, null), error -> answer.accept(null, error));
  }
}
