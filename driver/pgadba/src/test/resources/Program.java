import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.stream.Collectors;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.Submission;
import jdk.incubator.sql2.TransactionCompletion;
import org.postgresql.adba.PgSessionDbProperty;
import org.postgresql.adba.PgSessionProperty;
import org.postgresql.adba.communication.packets.parts.PgAdbaType;
import org.postgresql.adba.pgdatatypes.LocalDateRange;
import org.postgresql.adba.pgdatatypes.Point;
import org.postgresql.adba.util.PgCount;

/** A program for pgAdba, which knows nothing of Penstock. */
public class Program {
  public static void main(String[] args) {
    try (DataSource source =
            DataSourceFactory.newFactory("org.postgresql.adba.PgDataSourceFactory")
                .builder()
                .url(args[0])
                .username(args[1])
                .password(args[2])
                .sessionProperty(PgSessionProperty.APPLICATION_NAME, "old program")
                .build();
        Session session = source.getSession()) {
      get(session.operation("create temp table stay (at point, days daterange, note json)").submit());
      TransactionCompletion transaction = session.transactionCompletion();
      session.operation("start transaction").submit();
      LocalDate day = LocalDate.of(2019, 2, 28);
      Submission<Object> inserted =
          session
              .rowCountOperation("insert into stay values ($1, $2, $3)")
              .set("$1", new Point(1.5, 2))
              .set("$2", new LocalDateRange(day, day, true, true), PgAdbaType.LOCAL_DATE_RANGE)
              .set("$3", "{}", PgAdbaType.JSON)
              .submit();
      System.out.println(session.commitMaybeRollback(transaction).toCompletableFuture().join());
      System.out.println(new PgCount(1).equals(get(inserted)));

      Submission<List<String>> stays =
          session
              .<List<String>>rowOperation("select *, current_setting('application_name') as app from stay")
              .collect(Collectors.mapping(Program::describe, Collectors.toList()))
              .submit();
      System.out.println(get(stays));

      Numbers numbers = new Numbers();
      get(
          session
              .rowPublisherOperation("select generate_series(1, 3) as n")
              .subscribe(numbers, new CompletableFuture<>())
              .submit());
      System.out.println(numbers.seen);
      System.out.println(session.getProperties().get(PgSessionDbProperty.CLIENT_ENCODING));
    }
  }

  private static String describe(Result.RowColumn row) {
    return row.at("at").get(Point.class).getX()
        + " "
        + row.at("days").get(LocalDateRange.class).getUpper()
        + " "
        + row.at("app").get(String.class);
  }

  private static <T> T get(Submission<T> submission) {
    return submission.getCompletionStage().toCompletableFuture().join();
  }

  private static class Numbers implements Flow.Subscriber<Result.RowColumn> {
    final List<Integer> seen = new ArrayList<>();

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      subscription.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(Result.RowColumn row) {
      seen.add(row.at("n").get(Integer.class));
    }

    @Override
    public void onError(Throwable failure) {}

    @Override
    public void onComplete() {}
  }
}
