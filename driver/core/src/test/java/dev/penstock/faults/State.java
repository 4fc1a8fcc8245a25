package dev.penstock.faults;

import static dev.penstock.faults.Fixture.submit;
import static dev.penstock.faults.Site.INSERT;
import static dev.penstock.faults.Site.newRow;

import dev.penstock.api.Tx;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.TransactionCompletion;
import jdk.incubator.sql2.TransactionOutcome;

/** What a connection is doing when a fault strikes. All but a few wait at the gate meanwhile. */
enum State {
  LOGIN("08001") {
    @Override
    void enter(Scene scene) {
      scene.expect(scene.db.sql("select 1").one(int.class), 1);
    }
  },
  PIPELINE("08006") {
    @Override
    void enter(Scene scene) {
      for (String sql : List.of(GATED_INSERT, INSERT, INSERT)) {
        int row = newRow();
        scene.expect(scene.db.sql(sql, row).count(), 1L, row);
      }
    }
  },
  TRANSACTION("08006") {
    @Override
    void enter(Scene scene) {
      int first = newRow();
      int second = newRow();
      CompletableFuture<Long> done =
          scene.db.transaction(
              Tx.defaults().attempts(3),
              tx ->
                  tx.sql(INSERT, first)
                      .count()
                      .thenCompose(one -> tx.sql(GATED_INSERT, second).count()));
      scene.expect(done, 1L, first, second);
    }
  },
  COMMIT("08007") {
    @Override
    void enter(Scene scene) {
      int row = -newRow();
      Tx retrying = Tx.defaults().attempts(3);
      scene.expect(scene.db.transaction(retrying, tx -> tx.sql(INSERT, row).count()), 1L, row);
    }
  },
  BATCH("08006") {
    @Override
    void enter(Scene scene) {
      Integer[] rows = {newRow(), newRow()};
      scene.expect(scene.db.batch(GATED_INSERT, List.of(rows)), List.of(1L, 1L), rows);
    }
  },
  COPY_IN("08006") {
    @Override
    void enter(Scene scene) {
      Integer[] rows = {newRow(), newRow()};
      var asked = new CompletableFuture<Void>();
      Stream<Work.Item> source =
          Stream.of(rows)
              .map(
                  row -> {
                    asked.complete(null);
                    scene.struck.join();
                    return new Work.Item(row);
                  });
      scene.expect(scene.db.copyIn("t", Work.Item.class, source), 2L, rows);
      scene.ready = asked;
    }
  },
  COPY_OUT("08006") {
    @Override
    void enter(Scene scene) {
      var bytes = new ByteArrayOutputStream();
      var count = scene.db.copyOut("copy (" + GATED_ROWS + ") to stdout", bytes);
      scene.expect(count.thenApply(rows -> rows + ": " + bytes), "4: 1\n2\n3\n4\n");
    }
  },
  /** Its subscriber has stopped asking, so the socket is not being read. */
  STREAM("08006") {
    @Override
    void enter(Scene scene) {
      var reader = new Reader<Integer>();
      scene.db.sql(GATED_ROWS).publish(Integer.class).subscribe(reader);
      scene.expect(reader.end, List.of(1, 2, 3, 4));
      scene.ready = reader.first;
      scene.struck.thenRun(reader::readTheRest);
    }
  },
  IDLE("08006") {
    @Override
    void enter(Scene scene) {
      int row = newRow();
      scene.ready = scene.db.sql("select 1").count();
      scene.expect(scene.struck.thenCompose(now -> scene.db.sql(INSERT, row).count()), 1L, row);
    }
  },
  ADBA_LOGIN("08001") {
    @Override
    void enter(Scene scene) {
      try (Session session = scene.db.dataSource().builder().build()) {
        session.submit();
        scene.expect(submit(session.attachOperation()), null);
        scene.expect(submit(session.operation("select 1")), null);
      }
    }
  },
  ADBA_PIPELINE("08006") {
    @Override
    void enter(Scene scene) {
      try (Session session = scene.db.dataSource().getSession()) {
        for (String sql : List.of(GATED_INSERT, INSERT, INSERT)) {
          int row = newRow();
          scene.expect(insert(session, sql, row), 1L, row);
        }
      }
    }
  },
  ADBA_COMMIT("08007") {
    @Override
    void enter(Scene scene) {
      try (Session session = scene.db.dataSource().getSession()) {
        int row = -newRow();
        TransactionCompletion end = session.transactionCompletion();
        insert(session, INSERT, row);
        scene.expect(session.commitMaybeRollback(end), TransactionOutcome.COMMIT, row);
      }
    }
  },
  ADBA_STREAM("08006") {
    @Override
    void enter(Scene scene) {
      try (Session session = scene.db.dataSource().getSession()) {
        var reader = new Reader<Result.RowColumn>();
        CompletableFuture<Object> count = reader.end.thenApply(List::size);
        scene.expect(submit(session.rowPublisherOperation(GATED_ROWS).subscribe(reader, count)), 4);
        scene.ready = reader.first;
        scene.struck.thenRun(reader::readTheRest);
      }
    }
  },
  ADBA_IDLE("08006") {
    @Override
    void enter(Scene scene) {
      int row = newRow();
      var value = scene.struck.thenApply(now -> row);
      try (Session session = scene.db.dataSource().getSession()) {
        scene.ready = submit(session.operation("select 1"));
        var insert = session.<Result.RowCount>rowCountOperation(INSERT).set("$1", value);
        scene.expect(submit(insert).thenApply(Result.RowCount::getCount), 1L, row);
      }
    }
  };

  private static final String GATED_INSERT = "insert into t values (gate($1))";
  private static final String GATED_ROWS =
      "select case n when 4 then gate(n) else n end from generate_series(1, 4) n";

  /** The SQLSTATE of its work if the connection ends without a word from the server. */
  final String whenLost;

  State(String whenLost) {
    this.whenLost = whenLost;
  }

  abstract void enter(Scene scene);

  boolean isLogin() {
    return this == LOGIN || this == ADBA_LOGIN;
  }

  /** Its work comes after the fault, and so may well escape it. */
  boolean isIdle() {
    return this == IDLE || this == ADBA_IDLE;
  }

  boolean waitsAtGate() {
    return !isIdle() && this != COPY_IN;
  }

  /** Whether the driver is in a position to know that interrupted work had no effect. */
  boolean isSurelyUndone() {
    return isLogin() || this == TRANSACTION;
  }

  private static CompletableFuture<Long> insert(Session session, String sql, int row) {
    return submit(session.<Result.RowCount>rowCountOperation(sql).set("$1", row))
        .thenApply(Result.RowCount::getCount);
  }
}
