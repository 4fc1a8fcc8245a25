package dev.penstock.contract;

import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.submit;
import static java.util.stream.Collectors.summingLong;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicLong;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;
import jdk.incubator.sql2.Result.RowColumn;
import jdk.incubator.sql2.Result.RowCount;
import jdk.incubator.sql2.Session;

/** Work whose data would not fit in the heap of the JVM that {@link ScaleTest} starts for it. */
final class SmallHeap {
  private SmallHeap() {}

  /** Takes a URL and the name of the work, and prints its result. */
  public static void main(String[] args) {
    var factory = DataSourceFactory.newFactory(Fixture.FACTORY);
    try (DataSource dataSource = factory.builder().url(args[0]).build()) {
      Session session = dataSource.getSession();
      System.out.print(
          (args[1].equals("stream") ? stream(session, args[0]) : batch(session)).join());
    }
  }

  /**
   * Takes one row, lets the server run into the full socket, then asks for a thousand at a time
   * from another thread, and at last for each by itself.
   */
  private static CompletableFuture<Object> stream(Session session, String url) {
    var sum = new AtomicLong();
    var probe =
        new Probe(1) {
          @Override
          public void onNext(RowColumn row) {
            sum.addAndGet(row.get(long.class));
            if (row.rowNumber() >= 2_000_000) {
              subscription.join().request(1);
            } else if (row.rowNumber() > 0 && row.rowNumber() % 1000 == 0) {
              CompletableFuture.runAsync(
                  () -> subscription.join().request(1000), ForkJoinPool.commonPool());
            }
          }
        };
    var streamed = probe.subscribeTo(session, "select generate_series(1, 10000000)");
    eventually(() -> assertThat(sum).hasValue(1));
    Stages.awaitFullSocket(url);
    assertThat(sum).hasValue(1);
    await(probe.subscription).request(1000);
    return streamed.thenApply(end -> sum.get());
  }

  private static CompletableFuture<Object> batch(Session session) {
    int rows = 1_000_000;
    execute(session, "create temporary table batch (n int)");
    return submit(
        session
            .arrayRowCountOperation("insert into batch values (length($1))")
            .set("$1", Collections.nCopies(rows, "x".repeat(100)))
            .collect(summingLong(RowCount::getCount)));
  }
}
