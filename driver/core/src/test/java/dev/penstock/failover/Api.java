package dev.penstock.failover;

import static dev.penstock.contract.Stages.await;

import dev.penstock.api.Database;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import jdk.incubator.sql2.Session;

/** The two ways to run a statement on a pool. */
enum Api {
  EVERYDAY {
    @Override
    CompletableFuture<String> submit(Database db, String sql) {
      return db.sql(sql).list(String.class).thenApply(rows -> String.join("", rows));
    }
  },
  ADBA {
    @Override
    CompletableFuture<String> submit(Database db, String sql) {
      var attached = new CompletableFuture<Void>();
      Session session = db.dataSource().builder().build();
      session.attachOperation().onError(attached::completeExceptionally).submit();
      var text =
          session
              .<String>rowOperation(sql)
              .collect(Collectors.mapping(row -> row.at(1).get(String.class), Collectors.joining()))
              .submit()
              .getCompletionStage()
              .toCompletableFuture();
      session.catchErrors();
      var closed = session.closeOperation().submit().getCompletionStage();
      return closed
          .handle((none, ignored) -> attached.complete(null))
          .thenCompose(none -> attached)
          .thenCompose(none -> text)
          .toCompletableFuture();
    }
  };

  /** Yields the text of the rows, run together. */
  abstract CompletableFuture<String> submit(Database db, String sql);

  String ask(Database db, String sql) {
    return await(submit(db, sql));
  }

  int port(Database db) {
    return Integer.parseInt(ask(db, "select current_setting('port')"));
  }

  String backend(Database db) {
    return ask(db, "select pg_backend_pid()::text");
  }
}
