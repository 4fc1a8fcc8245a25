package dev.penstock.benchmarks.client;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import io.vertx.sqlclient.PreparedQuery;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.SqlResult;
import io.vertx.sqlclient.Tuple;
import java.util.List;
import java.util.stream.IntStream;

/** vertx-pg-client on epoll, with statements prepared once and a pipeline deeper than any case. */
public final class VertxClient implements Client {
  private static final Vertx VERTX =
      Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setPreferNativeTransport(true));

  private final PgConnection connection;
  private final PreparedQuery<RowSet<Row>> echo;
  private final PreparedQuery<RowSet<Row>> insert;
  private final List<PreparedQuery<RowSet<Row>>> transaction;

  public VertxClient(Address address) {
    var options =
        new PgConnectOptions()
            .setHost(address.host())
            .setPort(address.port())
            .setDatabase(address.database())
            .setUser(address.user())
            .setCachePreparedStatements(true)
            .setPipeliningLimit(1024);
    connection = PgConnection.connect(VERTX, options).await();
    echo = prepare(Sql.ECHO);
    insert = prepare(Sql.INSERT);
    transaction = Sql.TRANSACTION.stream().map(this::prepare).toList();
  }

  @Override
  public void echo(int value, Answer answer) {
    echo.execute(Tuple.of(value))
        .onComplete((rows, error) -> answer.accept(error == null ? sumOfRows(rows) : null, error));
  }

  @Override
  public void transaction(int firstValue, Answer answer) {
    connection
        .begin()
        .compose(open -> insertTogether(firstValue).compose(rows -> open.commit().map(rows)))
        .onComplete(answer::accept);
  }

  @Override
  public void batch(int firstValue, int rows, Answer answer) {
    List<Tuple> values =
        IntStream.range(firstValue, firstValue + rows).mapToObj(Tuple::of).toList();
    insert.executeBatch(values).map(VertxClient::sumOfCounts).onComplete(answer::accept);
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

  private static int sumOfRows(RowSet<Row> rows) {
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
