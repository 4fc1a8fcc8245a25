package dev.penstock.benchmarks.client;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.Row;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Penstock's everyday API. It reads rows by hand and stores by a batch, unless told otherwise. */
@SuppressWarnings("FutureReturnValueIgnored") // The answer hears of every failure.
public class DatabaseClient implements Client.Reading, Client.Storing {
  private static final Cells<Row, RuntimeException> CELLS =
      new Cells<>() {
        @Override
        public <T> T get(Row row, int index, Class<T> type) {
          return Objects.requireNonNull(row.get(index, type));
        }
      };

  final Database database;

  private DatabaseClient(Database.Builder settings, Address address) {
    database = settings.url(address.jdbcUrl()).user(address.user()).build();
  }

  /** Connects with one connection, like the peers. */
  public static Client byHand(Address address) {
    return new DatabaseClient(oneConnection(), address);
  }

  /** Leaves it to the driver to map rows to records. */
  public static Client mapping(Address address) {
    return new DatabaseClient(oneConnection(), address) {
      @Override
      public void read(Table table, Answer answer) {
        database.sql(table.select).list(table.type).whenComplete(answer::acceptRecords);
      }
    };
  }

  /** Stores by binary COPY. */
  public static Client copying(Address address) {
    return new DatabaseClient(oneConnection(), address) {
      @Override
      public void store(List<Table.Mixed> records, Answer answer) {
        database
            .copyIn(Sql.RECORDS, Table.Mixed.class, records)
            .thenApply(Math::toIntExact)
            .whenComplete(answer);
      }
    };
  }

  /** Connects with the default pool, on which a slow query may run during every turn. */
  public static Client pooled(Address address, boolean withSlowQuery) {
    return new Pooled(address, withSlowQuery);
  }

  @Override
  public void echo(int value, Answer answer) {
    database.sql(Sql.ECHO, value).one(Integer.class).whenComplete(answer);
  }

  @Override
  public void transaction(int firstValue, Answer answer) {
    List<Query> inserts =
        Sql.TRANSACTION.stream().map(sql -> database.sql(sql, firstValue)).toList();
    answerWithSum(database.atomically(inserts), answer);
  }

  @Override
  public void batch(int firstValue, int rows, Answer answer) {
    List<Integer> values = IntStream.range(firstValue, firstValue + rows).boxed().toList();
    answerWithSum(database.batch(Sql.INSERT, values), answer);
  }

  @Override
  public void read(Table table, Answer answer) {
    database
        .sql(table.select)
        .list(row -> table.read(CELLS, row))
        .whenComplete(answer::acceptRecords);
  }

  @Override
  public void store(List<Table.Mixed> records, Answer answer) {
    answerWithSum(database.batch(Sql.INSERT_RECORD, records), answer);
  }

  @Override
  public void close() {
    database.close();
  }

  private static Database.Builder oneConnection() {
    return Penstock.builder().maxConnections(1);
  }

  private static void answerWithSum(CompletableFuture<List<Long>> counts, Answer answer) {
    counts.thenApply(all -> all.stream().mapToInt(Math::toIntExact).sum()).whenComplete(answer);
  }

  private static final class Pooled extends DatabaseClient {
    private static final long MARGIN_MILLIS = 100;
    private static final long HEAD_START_MILLIS = 20;

    private final boolean withSlowQuery;
    private CompletableFuture<?> slowQuery = CompletableFuture.completedFuture(null);

    Pooled(Address address, boolean withSlowQuery) {
      super(Penstock.builder(), address);
      this.withSlowQuery = withSlowQuery;
    }

    @Override
    public void beforeTurn(Duration length) throws InterruptedException {
      if (withSlowQuery) {
        double seconds = (HEAD_START_MILLIS + length.toMillis() + MARGIN_MILLIS) / 1000.0;
        // With an argument, the pool treats it like any of the short queries.
        slowQuery = database.sql("select 1 from pg_sleep($1)", seconds).one(Integer.class);
      }
      Thread.sleep(HEAD_START_MILLIS);
    }

    @Override
    public void afterTurn() {
      slowQuery.join();
    }
  }
}
