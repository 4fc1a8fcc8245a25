package dev.penstock.example;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Result.RowColumn;
import jdk.incubator.sql2.Session;
import org.springframework.stereotype.Component;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.Flux;

/**
 * Streams rows as fast as the client takes them. A slow client holds up its whole connection, so
 * each stream borrows its own, from a pool that no other route depends on.
 */
@Component
class RowStream implements AutoCloseable {
  /** In the FROM clause, the server would make the whole series before it sent a row. */
  private static final String SERIES = "select generate_series(1, $1)";

  private static final int LINES_PER_CHUNK = 256;

  private final DataSource dataSource;

  RowStream(DatabaseUrl database) {
    dataSource = database.newDataSource();
  }

  /** The numbers from 1 to n, a line each. */
  Flux<String> lines(long n) {
    return Flux.defer(() -> rows(dataSource.getSession(), n))
        .map(row -> row.get(Long.class) + "\n")
        .buffer(LINES_PER_CHUNK)
        .map(lines -> String.join("", lines));
  }

  private static Flux<RowColumn> rows(Session session, long n) {
    Flow.Publisher<RowColumn> rows =
        subscriber ->
            session
                .<Boolean>rowPublisherOperation(SERIES)
                .set("$1", n, AdbaType.BIGINT)
                .subscribe(subscriber, CompletableFuture.completedStage(true))
                .submit();
    return JdkFlowAdapter.flowPublisherToFlux(rows)
        .doOnTerminate(session::close)
        // Cancelling alone would let the query run to its end, and discard the rows.
        .doOnCancel(session::abort);
  }

  @Override
  public void close() {
    dataSource.close();
  }
}
