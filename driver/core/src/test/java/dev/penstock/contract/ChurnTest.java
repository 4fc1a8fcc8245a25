package dev.penstock.contract;

import static dev.penstock.config.PenstockDataSourceProperty.NETWORK_THREADS;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.settle;
import static dev.penstock.contract.Stages.submit;
import static java.time.Duration.ofMillis;
import static jdk.incubator.sql2.AdbaDataSourceProperty.MAX_RESOURCES;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many threads borrow from a small pool, and end their sessions in every way at any moment. */
class ChurnTest extends Fixture {
  private static final int SESSIONS_PER_THREAD = Integer.getInteger("churn.sessions", 60);

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void everyStageSettlesAndNothingLeaks(int networkThreads) {
    var threadsBefore = driverThreads();
    DataSource pool =
        open(builder().property(MAX_RESOURCES, 3).property(NETWORK_THREADS, networkThreads));

    IntStream.range(0, 6)
        .mapToObj(
            seed ->
                CompletableFuture.runAsync(
                    () -> churn(pool, new Random(seed)), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);

    List.of(attached(pool), attached(pool), attached(pool)).forEach(Fixture::assertUsable);
    pool.close();
    eventually(() -> assertThat(driverThreadsBeyond(threadsBefore)).isEmpty());
  }

  private static void churn(DataSource pool, Random random) {
    for (int i = 0; i < SESSIONS_PER_THREAD; i++) {
      Session borrower = pool.getSession();
      int own = random.nextInt();
      var clean = value(borrower, "select current_setting('application_name')");
      var echo = value(borrower, "select $1", own);
      List<CompletableFuture<?>> others = new ArrayList<>();
      others.add(execute(borrower, "set application_name = 'used'"));
      if (random.nextBoolean()) {
        settle(echo);
      }
      switch (random.nextInt(12)) {
        case 0 -> others.add(execute(borrower, "select pg_terminate_backend(pg_backend_pid())"));
        case 1 -> others.add(submit(borrower.operation("do 'begin end'").timeout(ofMillis(1))));
        case 2 ->
            others.add(borrower.operation("select 1").submit().cancel().toCompletableFuture());
        case 3 -> others.add(execute(borrower, "begin"));
        default -> others.add(execute(borrower, "select 1"));
      }
      int ending = random.nextInt(12);
      if (ending > 0) {
        others.add(submit(borrower.closeOperation()));
      }
      if (ending < 2) {
        borrower.abort();
      }

      others.forEach(Stages::settle);
      if (ending >= 2 || settle(echo) == null) {
        assertThat(List.of(await(clean), await(echo))).containsExactly("Penstock", own);
      } else {
        assertThat(settle(echo)).isInstanceOf(SqlException.class);
      }
      awaitClosed(borrower);
    }
  }
}
