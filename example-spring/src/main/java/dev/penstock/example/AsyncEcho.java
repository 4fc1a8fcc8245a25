package dev.penstock.example;

import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Result.RowColumn;
import jdk.incubator.sql2.Session;
import org.springframework.stereotype.Component;

/** Penstock: all requests share one session, and their queries are pipelined on its connection. */
@Component
class AsyncEcho implements AutoCloseable {
  private final DataSource dataSource;
  private volatile Session session;

  AsyncEcho(Database database) {
    dataSource = database.newDataSource();
    session = dataSource.getSession();
  }

  CompletionStage<String> echo(String val) {
    return session()
        .<List<RowColumn>>rowOperation("select $1 as t")
        .set("$1", val, AdbaType.VARCHAR)
        .collect(Collectors.toList())
        .submit()
        .getCompletionStage()
        .thenApply(rows -> rows.get(0).at("t").get(String.class));
  }

  /** A session ends with its connection. Opening the next one does not wait for the network. */
  private Session session() {
    if (session.getSessionLifecycle().isClosed()) {
      synchronized (this) {
        if (session.getSessionLifecycle().isClosed()) {
          session = dataSource.getSession();
        }
      }
    }
    return session;
  }

  @Override
  public void close() {
    dataSource.close();
  }
}
