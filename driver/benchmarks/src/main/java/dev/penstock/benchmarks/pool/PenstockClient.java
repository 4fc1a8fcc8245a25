package dev.penstock.benchmarks.pool;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.Client;
import java.util.concurrent.CompletableFuture;

/** A {@code Database} with its default settings, but for the pool's size. */
final class PenstockClient implements PooledClient {
  private final Database db;
  private final Work work;

  PenstockClient(Address address, Work work, int size) {
    this.work = work;
    db =
        Penstock.builder().url(address.jdbcUrl()).user(address.user()).maxConnections(size).build();
  }

  @Override
  public int call(int key) {
    if (work != Work.TRANSACTION) {
      return send(key).join();
    }
    return db.transactionBlocking(
        tx -> {
          int value = read(tx, key).join();
          return PooledClient.inserted(insert(tx, key, value).join(), value);
        });
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The answer takes failures too.
  public void start(int key, Client.Answer answer) {
    send(key).whenComplete(answer);
  }

  @Override
  public void close() {
    db.close();
  }

  private CompletableFuture<Integer> send(int key) {
    return switch (work) {
      case READ, MIXED_READ, SLOW_READ -> read(db, key);
      case TENANT_READ ->
          db.with(Schema.TENANT_SETTING, Schema.tenantOf(key))
              .sql(Schema.READ_DOCUMENT, Schema.documentOf(key))
              .one(Integer.class);
      case INSERT -> insert(db, key, Schema.valueOf(key)).thenApply(Long::intValue);
      case TRANSACTION -> db.transaction(tx -> readAndInsert(tx, key));
    };
  }

  private CompletableFuture<Integer> readAndInsert(SqlClient tx, int key) {
    return read(tx, key)
        .thenCompose(
            value -> insert(tx, key, value).thenApply(rows -> PooledClient.inserted(rows, value)));
  }

  private CompletableFuture<Integer> read(SqlClient client, int key) {
    return client.sql(work.readSql(key), key).one(Integer.class);
  }

  private static CompletableFuture<Long> insert(SqlClient client, int key, int value) {
    return client.sql(Schema.INSERT, key, value).count();
  }
}
