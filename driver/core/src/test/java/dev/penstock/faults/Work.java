package dev.penstock.faults;

import static dev.penstock.contract.Stages.settle;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.error.PenstockException;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import jdk.incubator.sql2.SqlSkippedException;

/** Submitted work, what it yields if all goes well, and the rows that it then has stored. */
record Work(String name, CompletableFuture<?> future, Object expected, List<Integer> rows) {
  /** A row of the table. */
  record Item(int n) {}

  static Work of(String name, CompletionStage<?> stage, Object expected, Integer... rows) {
    return new Work(name, stage.toCompletableFuture(), expected, List.of(rows));
  }

  static Work insert(SqlClient client) {
    int row = Site.newRow();
    return of("insert", client.sql(Site.INSERT, row).count(), 1L, row);
  }

  /** One of each kind, all submitted at once. None has more than one commit. */
  static List<Work> ofEveryKind(Database db) {
    int[] n = IntStream.generate(Site::newRow).limit(11).toArray();
    Query timed = db.sql(Site.INSERT, n[0]).timeout(Duration.ofSeconds(30));
    var copied = new ByteArrayOutputStream();
    var streamed = new Reader<Integer>();
    List<Work> all =
        List.of(
            insert(db),
            of("unknown type", db.sql("select 'glad'::mood").one(String.class), "glad"),
            of("timed", timed.count(), 1L, n[0]),
            of("record", db.sql("select ($1::pair).n", new Pair(4, "sad")).one(int.class), 4),
            insert(db),
            of("transaction", db.transaction(tx -> withSavepoint(tx, n[1], n[2])), 1L, n[1], n[2]),
            of(
                "atomically",
                db.atomically(db.sql(Site.INSERT, n[3]), db.sql(Site.INSERT, n[4])),
                List.of(1L, 1L),
                n[3],
                n[4]),
            of("batch", db.batch(Site.INSERT, List.of(n[5], n[6])), List.of(1L, 1L), n[5], n[6]),
            of("script", db.script("select 1; insert into t values (" + n[7] + ")"), null, n[7]),
            of(
                "COPY in",
                db.copyIn("t", Item.class, List.of(new Item(n[8]), new Item(n[9]))),
                2L,
                n[8],
                n[9]),
            of("COPY out", db.copyOut("copy (values (1), (2)) to stdout", copied), 2L),
            of("stream", streamed.end, List.of(n[10]), n[10]));
    db.sql(Site.INSERT + " returning n", n[10]).publish(Integer.class).subscribe(streamed);
    streamed.readTheRest();
    return all;
  }

  private record Pair(int n, String mood) {}

  private static CompletableFuture<Long> withSavepoint(SqlClient tx, int first, int second) {
    tx.sql(Site.INSERT, first).count();
    return tx.transaction(inner -> inner.sql(Site.INSERT, second).count());
  }

  /** Waits, and returns what it failed with, or null. */
  Throwable failure() {
    try {
      return settle(future);
    } catch (AssertionError never) {
      throw new AssertionError(name + " never completed", never);
    }
  }

  boolean mayHaveRun() {
    Throwable failure = failure();
    if (failure == null || failure instanceof SqlSkippedException) {
      return failure == null;
    }
    assertThat(failure).as(name).isInstanceOf(PenstockException.class);
    return ((PenstockException) failure).mayHaveRun();
  }

  /** Asserts that the table agrees with the outcome, and that nothing ran twice or in part. */
  void assertTruthful(List<Integer> table) {
    List<Integer> stored = table.stream().filter(rows::contains).toList();
    Throwable failure = failure();
    if (failure == null) {
      assertThat((Object) future.join()).as(name).isEqualTo(expected);
    }
    boolean ran = failure == null || (mayHaveRun() && !stored.isEmpty());
    assertThat(stored)
        .as("the rows of %s, which ended with %s", name, failure)
        .containsExactlyInAnyOrderElementsOf(ran ? rows : List.of());
  }
}
