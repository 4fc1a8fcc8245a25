package dev.penstock.benchmarks.interfaces;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.Row;
import dev.penstock.api.SqlClient;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Consumer;

/**
 * The Penstock client, on the everyday API. {@code -c} takes any of its connection strings.
 *
 * <p>Rows are printed on the network thread. A write may block it, which holds up nothing else
 * here, as the program has only this connection.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure reaches the future that is joined.
public final class PenstockMain extends JavaClient {
  private int columns = -1;

  private PenstockMain(String... words) {
    super(words);
  }

  public static void main(String[] words) throws Exception {
    new PenstockMain(words).run();
  }

  @Override
  void connectAndRun(int firstKey, int lastKey) {
    Database.Builder settings = Penstock.builder().url(arguments.connection).maxConnections(1);
    if (!arguments.prepared) {
      settings.option("statement_cache_size", "0");
    }
    try (Database database = settings.build()) {
      if (firstKey == lastKey) {
        fetch(database, firstKey).join();
      } else {
        // A session keeps its queries in order, and its connection from one stream to the next.
        database.session(session -> new Loop(session, firstKey, lastKey).start()).join();
      }
    }
  }

  private CompletableFuture<?> fetch(SqlClient client, int key) {
    if (arguments.copy) {
      return consume(client.copyOut(arguments.sqlFor(key)), this::printLine);
    }
    Query query =
        arguments.prepared && arguments.hasKey()
            ? client.sql(arguments.sql, key)
            : client.sql(arguments.sqlFor(key));
    return arguments.rowByRow
        ? consume(query.publish(Row.class), this::print)
        : query.list(this::print);
  }

  private Row print(Row row) {
    if (columns < 0) {
      columns = row.columns().size();
    }
    for (int column = 0; column < columns; column++) {
      printer.value(column, row.get(column, String.class));
    }
    printer.endRow();
    return row;
  }

  private void printLine(ByteBuffer line) {
    printer.copyRow(line.array(), line.arrayOffset() + line.position(), line.remaining());
  }

  private static <T> CompletableFuture<?> consume(Flow.Publisher<T> items, Consumer<T> action) {
    var done = new CompletableFuture<Boolean>();
    items.subscribe(
        new Flow.Subscriber<T>() {
          @Override
          public void onSubscribe(Flow.Subscription subscription) {
            subscription.request(Long.MAX_VALUE);
          }

          @Override
          public void onNext(T item) {
            try {
              action.accept(item);
            } catch (RuntimeException e) {
              done.completeExceptionally(e);
            }
          }

          @Override
          public void onError(Throwable failure) {
            done.completeExceptionally(failure);
          }

          @Override
          public void onComplete() {
            done.complete(true);
          }
        });
    return done;
  }

  /** Fills the window with queries. From then on, the end of each sends the next. */
  private final class Loop {
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();
    private final SqlClient session;
    private final int lastKey;
    private int nextKey;

    Loop(SqlClient session, int firstKey, int lastKey) {
      this.session = session;
      this.lastKey = lastKey;
      nextKey = firstKey;
    }

    CompletableFuture<Boolean> start() {
      for (int i = Math.min(arguments.window, lastKey); i > 0; i--) {
        sendNext();
      }
      return done;
    }

    private synchronized void sendNext() {
      if (nextKey > lastKey || done.isDone()) {
        return;
      }
      int key = nextKey++;
      fetch(session, key)
          .whenComplete(
              (rows, failure) -> {
                if (failure != null) {
                  done.completeExceptionally(failure);
                } else if (key == lastKey) {
                  done.complete(true);
                } else {
                  sendNext();
                }
              });
    }
  }
}
