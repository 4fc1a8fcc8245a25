package dev.penstock.benchmarks.workloads;

import static java.util.Objects.requireNonNull;

import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.R2dbcClient;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.pool.ConnectionPoolConfiguration;
import io.r2dbc.postgresql.PostgresqlConnectionFactory;
import io.r2dbc.postgresql.api.PostgresqlConnection;
import io.r2dbc.postgresql.api.PostgresqlResult;
import io.r2dbc.spi.Readable;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SynchronousSink;

/** r2dbc-postgresql on a connection that it keeps. r2dbc-pool serves only to be borrowed from. */
final class R2dbcTasks implements Tasks.CopyingIn {
  private static final int CHUNK_BYTES = 1 << 16;

  private final PostgresqlConnection connection;
  private final ConnectionPool pool;

  R2dbcTasks(Address address) {
    PostgresqlConnectionFactory factory = R2dbcClient.factory(address);
    connection = await(factory.create());
    pool =
        new ConnectionPool(
            ConnectionPoolConfiguration.builder(factory).initialSize(1).maxSize(POOL_SIZE).build());
  }

  @Override
  public List<Integer> integers(String sql) {
    return list(sql, row -> get(row, 0, Integer.class));
  }

  @Override
  public List<Mixed> mixed() {
    return list(
        Mixed.SELECT,
        row ->
            new Mixed(
                get(row, 0, Integer.class),
                get(row, 1, Long.class),
                get(row, 2, BigDecimal.class),
                get(row, 3, String.class),
                get(row, 4, Boolean.class),
                // It alone answers in the JVM's zone.
                get(row, 5, OffsetDateTime.class).withOffsetSameInstant(ZoneOffset.UTC),
                get(row, 6, LocalDate.class),
                get(row, 7, LocalTime.class),
                row.get(8, String.class)));
  }

  @Override
  public List<Point> points() {
    return list(Point.SELECT, row -> Point.READER.readValue(get(row, 0, byte[].class)));
  }

  @Override
  public CompletableFuture<?> insert(Item item) {
    return execute(item).toFuture();
  }

  @Override
  public CompletableFuture<?> insertInTransaction(Item item) {
    return connection
        .beginTransaction()
        .then(execute(item))
        .then(connection.commitTransaction())
        .toFuture();
  }

  @Override
  public long copyIn(Path csv) throws IOException {
    try (InputStream bytes = Files.newInputStream(csv)) {
      Flux<ByteBuf> chunks = Flux.generate(sink -> readChunk(bytes, sink));
      return await(connection.copyIn(CopyFormat.CSV.copyIn(), chunks));
    }
  }

  @Override
  public long copyIn(List<Item> items, CopyFormat format) {
    Flux<ByteBuf> chunks = Flux.fromIterable(format.chunks(items)).map(Unpooled::wrappedBuffer);
    return await(connection.copyIn(format.copyIn(), chunks));
  }

  @Override
  public CompletableFuture<?> borrow() {
    return pool.create().flatMap(borrowed -> Mono.from(borrowed.close())).toFuture();
  }

  @Override
  public void close() {
    pool.dispose();
    connection.close().block();
  }

  private <T> List<T> list(String sql, Function<Readable, T> reader) {
    return await(
        connection
            .createStatement(sql)
            .execute()
            .concatMap(result -> result.map(reader))
            .collectList());
  }

  private Mono<Void> execute(Item item) {
    return connection
        .createStatement(Item.INSERT)
        .bind(0, item.id())
        .bind(1, item.name())
        .bind(2, item.created())
        .execute()
        .concatMap(PostgresqlResult::getRowsUpdated)
        .then();
  }

  private static void readChunk(InputStream bytes, SynchronousSink<ByteBuf> sink) {
    try {
      ByteBuf chunk = Unpooled.buffer(CHUNK_BYTES);
      if (chunk.writeBytes(bytes, CHUNK_BYTES) < 0) {
        sink.complete();
      } else {
        sink.next(chunk);
      }
    } catch (IOException e) {
      sink.error(e);
    }
  }

  private static <T> T get(Readable row, int index, Class<T> type) {
    return requireNonNull(row.get(index, type));
  }

  private static <T> T await(Mono<T> result) {
    return requireNonNull(result.block());
  }
}
