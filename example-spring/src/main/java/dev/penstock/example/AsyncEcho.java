package dev.penstock.example;

import java.util.concurrent.CompletionStage;
import java.util.stream.Collector;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Result.RowColumn;
import jdk.incubator.sql2.Session;
import org.springframework.stereotype.Component;

/** Penstock: all requests share one session, and their queries are pipelined on its connection. */
@Component
class AsyncEcho {
  private static final Collector<RowColumn, String[], String> ONLY_VALUE =
      Collector.of(
          () -> new String[1],
          (value, row) -> value[0] = row.get(String.class),
          (first, second) -> first,
          value -> value[0]);

  private final DataSource dataSource;
  private volatile Session session;

  AsyncEcho(DataSource dataSource) {
    this.dataSource = dataSource;
    session = dataSource.getSession();
  }

  CompletionStage<String> echo(String val) {
    return session()
        .<String>rowOperation("select $1 as t")
        .set("$1", val, AdbaType.VARCHAR)
        .collect(ONLY_VALUE)
        .submit()
        .getCompletionStage();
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
}
