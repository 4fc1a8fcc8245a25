package dev.penstock.benchmarks.workloads;

import dev.penstock.Penstock;
import dev.penstock.api.CopyTarget;
import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.type.JacksonJson;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Penstock's everyday API, which maps and encodes the records itself. */
final class PenstockTasks implements Tasks.CopyingIn, Tasks.CopyingOut {
  private final Database db;

  PenstockTasks(Address address) {
    db =
        Penstock.builder()
            .url(address.jdbcUrl())
            .user(address.user())
            .maxConnections(POOL_SIZE)
            .json(JacksonJson.of(Point.MAPPER))
            .build();
  }

  @Override
  public List<Integer> integers(String sql) {
    return db.sql(sql).list(Integer.class).join();
  }

  @Override
  public List<Mixed> mixed() {
    return db.sql(Mixed.SELECT).list(Mixed.class).join();
  }

  @Override
  public List<Point> points() {
    return db.sql(Point.SELECT).list(Point.class).join();
  }

  @Override
  public CompletableFuture<?> insert(Item item) {
    return insertOn(db, item);
  }

  @Override
  public CompletableFuture<?> insertInTransaction(Item item) {
    return db.transaction(tx -> insertOn(tx, item));
  }

  @Override
  public long copyIn(Path csv) {
    return db.copyIn(CopyFormat.CSV.copyIn(), csv).join();
  }

  @Override
  public long copyIn(List<Item> items, CopyFormat format) {
    CopyTarget table = CopyTarget.of(Item.TABLE);
    return db.copyIn(format == CopyFormat.CSV ? table.asCsv() : table, Item.class, items).join();
  }

  @Override
  public long copyOut(OutputStream csv) {
    return db.copyOut(Item.COPY_OUT, csv).join();
  }

  @Override
  public CompletableFuture<?> borrow() {
    return db.session(CompletableFuture::completedFuture);
  }

  @Override
  public void close() {
    db.close();
  }

  private static CompletableFuture<Long> insertOn(SqlClient client, Item item) {
    return client.sql(Item.INSERT, item.id(), item.name(), item.created()).count();
  }
}
