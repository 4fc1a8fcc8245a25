package dev.penstock.benchmarks.client;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import io.vertx.pgclient.SslMode;
import io.vertx.sqlclient.PreparedQuery;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.SqlResult;
import io.vertx.sqlclient.Transaction;
import io.vertx.sqlclient.Tuple;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** vertx-pg-client on epoll, with statements prepared once and a pipeline deeper than any case. */
public final class VertxClient implements Client.Reading, Client.Storing {
  public static final Vertx VERTX =
      Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setPreferNativeTransport(true));
  private static final Cells<Row, RuntimeException> CELLS =
      new Cells<>() {
        @Override
        public <T> T get(Row row, int index, Class<T> type) {
          return type.cast(row.getValue(index));
        }

        @Override
        public BigDecimal numeric(Row row, int index) {
          return row.getBigDecimal(index);
        }

        @Override
        public int[] int4Array(Row row, int index) {
          return Cells.unboxed(get(row, index, Integer[].class));
        }
      };

  private final PgConnection connection;
  private final PreparedQuery<RowSet<Row>> echo;
  private final PreparedQuery<RowSet<Row>> insert;
  private final List<PreparedQuery<RowSet<Row>>> transaction;

  public VertxClient(Address address, boolean tls) {
    PgConnectOptions options = options(address);
    if (tls) {
      options.setSslMode(SslMode.REQUIRE).setSslOptions(new ClientSSLOptions().setTrustAll(true));
    }
    connection = PgConnection.connect(VERTX, options).await();
    echo = prepare(Sql.ECHO);
    insert = prepare(Sql.INSERT);
    transaction = Sql.TRANSACTION.stream().map(this::prepare).toList();
  }

  public static PgConnectOptions options(Address address) {
    return new PgConnectOptions()
        .setHost(address.host())
        .setPort(address.port())
        .setDatabase(address.database())
        .setUser(address.user())
        .setCachePreparedStatements(true)
        .setPipeliningLimit(1024);
  }

  /** Sends the work without waiting for BEGIN's answer, as Penstock and pgjdbc do. */
  public static <T> Future<T> inTransaction(SqlConnection connection, Supplier<Future<T>> work) {
    Future<Transaction> begun = connection.begin();
    return work.get().compose(result -> begun.compose(Transaction::commit).map(result));
  }

  @Override
  public void echo(int value, Answer answer) {
    echo.execute(Tuple.of(value))
        .onComplete((rows, error) -> answer.accept(error == null ? sumOfRows(rows) : null, error));
  }

  @Override
  public void transaction(int firstValue, Answer answer) {
    inTransaction(connection, () -> insertTogether(firstValue)).onComplete(answer::accept);
  }

  @Override
  public void batch(int firstValue, int rows, Answer answer) {
    List<Tuple> values =
        IntStream.range(firstValue, firstValue + rows).mapToObj(Tuple::of).toList();
    insert.executeBatch(values).map(VertxClient::sumOfCounts).onComplete(answer::accept);
  }

  @Override
  public void read(Table table, Answer answer) {
    // A collector sees each row as it comes, so that no RowSet keeps them all.
    connection
        .preparedQuery(table.select)
        .collecting(Collectors.mapping((Row row) -> table.read(CELLS, row), Collectors.toList()))
        .execute()
        .map(SqlResult::value)
        .onComplete(answer::acceptRecords);
  }

  @Override
  public void store(List<Table.Mixed> records, Answer answer) {
    connection
        .preparedQuery(Sql.INSERT_RECORD)
        .executeBatch(records.stream().map(VertxClient::tuple).toList())
        .map(VertxClient::sumOfCounts)
        .onComplete(answer::accept);
  }

  @Override
  public void close() {
    connection.close().await();
  }

  private PreparedQuery<RowSet<Row>> prepare(String sql) {
    return connection.prepare(sql).await().query();
  }

  private Future<Integer> insertTogether(int firstValue) {
    List<Future<RowSet<Row>>> results =
        transaction.stream().map(query -> query.execute(Tuple.of(firstValue))).toList();
    return Future.all(results)
        .map(all -> results.stream().map(Future::result).mapToInt(SqlResult::rowCount).sum());
  }

  private static Tuple tuple(Table.Mixed item) {
    return Tuple.of(
        item.id(),
        item.serial(),
        item.weight(),
        item.active(),
        item.name(),
        item.price(),
        item.token(),
        item.due(),
        item.seen());
  }

  public static int sumOfRows(RowSet<Row> rows) {
    int sum = 0;
    for (Row row : rows) {
      sum += row.getInteger(0);
    }
    return sum;
  }

  private static int sumOfCounts(RowSet<Row> first) {
    int sum = 0;
    for (RowSet<Row> result = first; result != null; result = result.next()) {
      sum += result.rowCount();
    }
    return sum;
  }
}
