package dev.penstock.benchmarks.client;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;
import jdk.incubator.sql2.ParameterizedRowOperation;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.TransactionCompletion;
import jdk.incubator.sql2.TransactionOutcome;
import org.jspecify.annotations.Nullable;

/** Penstock or pgAdba: the same calls, on whichever factory is named. */
public final class AdbaClient implements Client.Reading {
  public static final String PENSTOCK = "dev.penstock.PenstockDataSourceFactory";
  public static final String PGADBA = "org.postgresql.adba.PgDataSourceFactory";
  public static final Collector<Result.RowColumn, ?, Integer> SUM_OF_ROWS =
      Collectors.summingInt(row -> Objects.requireNonNull(row.at(1).get(Integer.class)));
  private static final Collector<Result.RowCount, ?, Integer> SUM_OF_COUNTS =
      Collectors.summingInt(AdbaClient::count);
  private static final Cells<Result.RowColumn, RuntimeException> CELLS =
      new Cells<>() {
        @Override
        public <T> T get(Result.RowColumn row, int index, Class<T> type) {
          return Objects.requireNonNull(row.at(index + 1).get(type));
        }
      };

  private final DataSource source;
  private final Session session;
  private final @Nullable Duration timeout;
  private final boolean beginsBySql;

  private AdbaClient(
      String factory, String url, String user, @Nullable Duration timeout, boolean beginsBySql) {
    this.timeout = timeout;
    this.beginsBySql = beginsBySql;
    source = builder(factory).url(url).username(user).build();
    session = source.getSession();
  }

  /** Starts a data source of {@link #PENSTOCK} or {@link #PGADBA}. */
  public static DataSource.Builder builder(String factory) {
    return Objects.requireNonNull(DataSourceFactory.newFactory(factory), factory + " was not found")
        .builder();
  }

  /** Connects Penstock with a URL's options. A timeout, unless null, is set on every echo. */
  public static Client penstock(Address address, String options, @Nullable Duration timeout) {
    String url = address.jdbcUrl() + "?" + options;
    return new AdbaClient(PENSTOCK, url, address.user(), timeout, false);
  }

  /** Connects pgAdba, which leaves it to the program to begin a transaction. */
  public static Client pgAdba(Address address) {
    return new AdbaClient(PGADBA, address.jdbcUrl(), address.user(), null, true);
  }

  @Override
  public void echo(int value, Answer answer) {
    ParameterizedRowOperation<Integer> echo =
        session
            .<Integer>rowOperation(Sql.ECHO)
            .set("$1", value, AdbaType.INTEGER)
            .collect(SUM_OF_ROWS);
    (timeout == null ? echo : echo.timeout(timeout))
        .submit()
        .getCompletionStage()
        .whenComplete(answer);
  }

  @Override
  public void transaction(int firstValue, Answer answer) {
    TransactionCompletion transaction = session.transactionCompletion();
    if (beginsBySql) {
      session.operation("start transaction").submit();
    }
    CompletionStage<Integer> rows = CompletableFuture.completedFuture(0);
    for (String sql : Sql.TRANSACTION) {
      // Counts are read from the stages: a processor could ask for a rollback, so COMMIT would wait
      // for it.
      CompletionStage<Result.RowCount> inserted =
          session
              .<Result.RowCount>rowCountOperation(sql)
              .set("$1", firstValue, AdbaType.INTEGER)
              .submit()
              .getCompletionStage();
      rows = rows.thenCombine(inserted, (sum, more) -> sum + count(more));
    }
    session
        .commitMaybeRollback(transaction)
        .thenCombine(rows, (outcome, sum) -> outcome == TransactionOutcome.COMMIT ? sum : 0)
        .whenComplete(answer);
  }

  @Override
  public void batch(int firstValue, int rows, Answer answer) {
    Integer[] values = new Integer[rows];
    Arrays.setAll(values, i -> firstValue + i);
    session
        .<Integer>arrayRowCountOperation(Sql.INSERT)
        .set("$1", Arrays.asList(values), AdbaType.INTEGER)
        .collect(SUM_OF_COUNTS)
        .submit()
        .getCompletionStage()
        .whenComplete(answer);
  }

  @Override
  public void read(Table table, Answer answer) {
    session
        .<List<Record>>rowOperation(table.select)
        .collect(Collectors.mapping(row -> table.read(CELLS, row), Collectors.toList()))
        .submit()
        .getCompletionStage()
        .whenComplete(answer::acceptRecords);
  }

  @Override
  public void close() {
    source.close();
  }

  private static int count(Result.RowCount count) {
    return Math.toIntExact(count.getCount());
  }
}
