package dev.penstock.benchmarks.pool;

import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.Client;
import dev.penstock.benchmarks.client.VertxClient;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.pgclient.PgBuilder;
import io.vertx.sqlclient.ClientBuilder;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.SqlClient;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.SqlResult;
import io.vertx.sqlclient.Tuple;

/** Vert.x's pool, or its pooled client, which pipelines but lends no connection. */
final class VertxPoolClient implements PooledClient {
  static final String POOL = "pool";
  static final String PIPELINED = "pipelined";

  /** Ends a setting that has an event loop for each core, instead of one. */
  static final String ON_ALL_CORES = "-all-cores";

  /** For the session, since a transaction would cost Vert.x a second round trip. */
  private static final String SET_TENANT = "select set_config('app.tenant', $1, false)";

  private final Work work;
  private final Vertx vertx;
  private final SqlClient client;

  VertxPoolClient(Address address, Work work, int size, String setting) {
    this.work = work;
    int loops = setting.endsWith(ON_ALL_CORES) ? Runtime.getRuntime().availableProcessors() : 1;
    vertx =
        Vertx.vertx(new VertxOptions().setEventLoopPoolSize(loops).setPreferNativeTransport(true));
    ClientBuilder<? extends SqlClient> builder =
        setting.startsWith(PIPELINED) ? PgBuilder.client() : PgBuilder.pool();
    client =
        builder
            .using(vertx)
            .with(new PoolOptions().setMaxSize(size).setEventLoopSize(loops))
            .connectingTo(VertxClient.options(address))
            .build();
  }

  @Override
  public int call(int key) {
    return send(key).await();
  }

  @Override
  public void start(int key, Client.Answer answer) {
    send(key).onComplete(answer::accept);
  }

  @Override
  public void close() {
    client.close().await();
    vertx.close().await();
  }

  private Future<Integer> send(int key) {
    return switch (work) {
      case READ, MIXED_READ, SLOW_READ -> read(client, work.readSql(key), key);
      case INSERT -> insert(client, key, Schema.valueOf(key));
      case TENANT_READ -> ((Pool) client).withConnection(lent -> readAsTenant(lent, key));
      case TRANSACTION ->
          ((Pool) client)
              .withConnection(
                  lent -> VertxClient.inTransaction(lent, () -> readAndInsert(lent, key)));
    };
  }

  /** The read does not wait for the setting's answer. */
  private static Future<Integer> readAsTenant(SqlConnection lent, int key) {
    Future<RowSet<Row>> set =
        lent.preparedQuery(SET_TENANT).execute(Tuple.of(Schema.tenantOf(key)));
    Future<Integer> read = read(lent, Schema.READ_DOCUMENT, Schema.documentOf(key));
    return set.compose(done -> read);
  }

  private static Future<Integer> readAndInsert(SqlConnection lent, int key) {
    return read(lent, Schema.READ, key)
        .compose(value -> insert(lent, key, value).map(rows -> PooledClient.inserted(rows, value)));
  }

  private static Future<Integer> read(SqlClient on, String sql, int id) {
    return on.preparedQuery(sql).execute(Tuple.of(id)).map(VertxClient::sumOfRows);
  }

  private static Future<Integer> insert(SqlClient on, int key, int value) {
    return on.preparedQuery(Schema.INSERT).execute(Tuple.of(key, value)).map(SqlResult::rowCount);
  }
}
