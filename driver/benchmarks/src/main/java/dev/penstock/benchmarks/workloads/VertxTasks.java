package dev.penstock.benchmarks.workloads;

import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.VertxClient;
import io.vertx.core.Future;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.PreparedQuery;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;

/** vertx-pg-client on a connection that it keeps. Its pool serves only to be borrowed from. */
final class VertxTasks implements Tasks {
  private final PgConnection connection;
  private final PreparedQuery<RowSet<Row>> insert;
  private final Pool pool;

  VertxTasks(Address address) {
    PgConnectOptions options = VertxClient.options(address);
    connection = PgConnection.connect(VertxClient.VERTX, options).await();
    insert = connection.prepare(Item.INSERT).await().query();
    pool = Pool.pool(VertxClient.VERTX, options, new PoolOptions().setMaxSize(POOL_SIZE));
  }

  @Override
  public List<Integer> integers(String sql) {
    return list(sql, row -> row.getInteger(0));
  }

  @Override
  public List<Mixed> mixed() {
    return list(
        Mixed.SELECT,
        row ->
            new Mixed(
                row.getInteger(0),
                row.getLong(1),
                row.getBigDecimal(2),
                row.getString(3),
                row.getBoolean(4),
                row.getOffsetDateTime(5),
                row.getLocalDate(6),
                row.getLocalTime(7),
                row.getString(8)));
  }

  @Override
  public List<Point> points() {
    // Vert.x would parse a jsonb column into its own JsonObject first.
    return list(Point.SELECT_AS_TEXT, row -> Point.READER.readValue(row.getString(0)));
  }

  @Override
  public CompletableFuture<?> insert(Item item) {
    return completable(execute(item));
  }

  @Override
  public CompletableFuture<?> insertInTransaction(Item item) {
    return completable(VertxClient.inTransaction(connection, () -> execute(item)));
  }

  @Override
  public CompletableFuture<?> borrow() {
    return completable(pool.getConnection().compose(SqlConnection::close));
  }

  @Override
  public void close() {
    pool.close().await();
    connection.close().await();
  }

  private <T> List<T> list(String sql, Function<Row, T> reader) {
    return connection
        .preparedQuery(sql)
        .collecting(Collectors.mapping(reader, Collectors.toList()))
        .execute()
        .await()
        .value();
  }

  private Future<RowSet<Row>> execute(Item item) {
    return insert.execute(Tuple.of(item.id(), item.name(), item.created()));
  }

  private static CompletableFuture<?> completable(Future<?> future) {
    return future.toCompletionStage().toCompletableFuture();
  }
}
