package dev.penstock.benchmarks.pool;

import static java.util.Objects.requireNonNull;

import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.Client;
import dev.penstock.benchmarks.client.R2dbcClient;
import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.pool.ConnectionPoolConfiguration;
import io.r2dbc.postgresql.PostgresqlConnectionFactory;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.Result;
import io.r2dbc.spi.Statement;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.resources.LoopResources;

/** r2dbc-postgresql behind r2dbc-pool. */
final class R2dbcPoolClient implements PooledClient {
  static final String ONE_LOOP = "one-loop";
  static final String ALL_CORES = "all-cores";

  private final Work work;
  private final LoopResources loops;
  private final ConnectionPool pool;

  R2dbcPoolClient(Address address, Work work, int size, String setting) {
    this.work = work;
    int threads = setting.equals(ALL_CORES) ? Runtime.getRuntime().availableProcessors() : 1;
    // Not colocated, or every connection would land on the loop that opened the first.
    loops =
        LoopResources.create("r2dbc", LoopResources.DEFAULT_IO_SELECT_COUNT, threads, true, false);
    var factory =
        new PostgresqlConnectionFactory(R2dbcClient.options(address).loopResources(loops).build());
    pool =
        new ConnectionPool(
            ConnectionPoolConfiguration.builder(factory).initialSize(size).maxSize(size).build());
    pool.warmup().block();
  }

  @Override
  public int call(int key) {
    return requireNonNull(send(key).block());
  }

  @Override
  public void start(int key, Client.Answer answer) {
    send(key).subscribe(value -> answer.accept(value, null), error -> answer.accept(null, error));
  }

  @Override
  public void close() {
    pool.close().block();
    loops.dispose();
  }

  private Mono<Integer> send(int key) {
    return Mono.usingWhen(pool.create(), lent -> run(lent, key), Connection::close);
  }

  private Mono<Integer> run(Connection lent, int key) {
    return switch (work) {
      case READ, MIXED_READ, SLOW_READ -> read(lent, work.readSql(key), key);
      case INSERT -> insert(lent, key, Schema.valueOf(key));
      case TENANT_READ ->
          together(setTenant(lent, key), read(lent, Schema.READ_DOCUMENT, Schema.documentOf(key)));
      case TRANSACTION ->
          together(Mono.from(lent.beginTransaction()), read(lent, Schema.READ, key))
              .flatMap(
                  value -> insert(lent, key, value).map(rows -> PooledClient.inserted(rows, value)))
              .delayUntil(value -> lent.commitTransaction());
    };
  }

  /** As a literal, since r2dbc-postgresql pipelines only behind a statement without parameters. */
  private static Mono<Integer> setTenant(Connection lent, int key) {
    return count(lent.createStatement("set app.tenant = '" + Schema.tenantOf(key) + "'"));
  }

  /** Subscribes to both in order, so that the read need not wait for the other's answer. */
  private static Mono<Integer> together(Mono<?> first, Mono<Integer> read) {
    return Mono.zip(first.thenReturn(true), read, (done, value) -> value);
  }

  /** No value is zero, so a missing or a further row changes the sum. */
  private static Mono<Integer> read(Connection lent, String sql, int id) {
    return Flux.from(lent.createStatement(sql).bind(0, id).execute())
        .flatMap(result -> result.map(row -> requireNonNull(row.get(0, Integer.class))))
        .reduce(0, Integer::sum);
  }

  private static Mono<Integer> insert(Connection lent, int key, int value) {
    return count(lent.createStatement(Schema.INSERT).bind(0, key).bind(1, value));
  }

  private static Mono<Integer> count(Statement statement) {
    return Flux.from(statement.execute())
        .flatMap(Result::getRowsUpdated)
        .reduce(0, (sum, rows) -> sum + rows.intValue());
  }
}
