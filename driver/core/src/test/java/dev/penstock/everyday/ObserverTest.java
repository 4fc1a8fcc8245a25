package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.failure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.penstock.api.Database;
import dev.penstock.api.ServerAddress;
import dev.penstock.api.SqlClient;
import dev.penstock.api.StatementObserver;
import dev.penstock.api.StatementObserver.End;
import dev.penstock.contract.Observer;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlException;
import jdk.incubator.sql2.SqlSkippedException;
import org.junit.jupiter.api.Test;

/** What an observer is told, whichever way the SQL is run. */
class ObserverTest extends Fixture {
  private static final String THOUSAND = "select generate_series(1, 1000)";

  private record Item(int n) {}

  private record Seen(StatementObserver.Start start, Thread thread, List<End> ends) {
    /** Such as "select 1: 1", "insert x3: 3" or "select 1/0: 22012". */
    String outcome() {
      assertThat(ends).as("the ends of %s", start.sql()).hasSize(1);
      End end = ends.get(0);
      assertThat(end.queued()).isBetween(Duration.ZERO, end.elapsed());
      Object result = end.error() == null ? end.rows() : end.error().getClass().getSimpleName();
      if (end.error() instanceof SqlException sql && !(sql instanceof SqlSkippedException)) {
        result = sql.getSqlState();
      }
      return start.sql() + (start.batchSize() > 0 ? " x" + start.batchSize() : "") + ": " + result;
    }
  }

  private final List<Seen> seen = new CopyOnWriteArrayList<>();

  private Database.Builder observing() {
    return builder()
        .maxConnections(1)
        .observer(
            start -> {
              Seen one = new Seen(start, Thread.currentThread(), new CopyOnWriteArrayList<>());
              seen.add(one);
              return one.ends()::add;
            });
  }

  private void assertSeen(String... outcomes) {
    eventually(() -> assertThat(seen.stream().map(Seen::outcome)).containsExactly(outcomes));
    assertThat(seen).extracting(Seen::thread).containsOnly(Thread.currentThread());
    seen.clear();
  }

  @Test
  void everyWayToRunSqlIsObservedOnceOnTheCallersThread() {
    Database observed = open(observing());
    runEverything(observed);
    observed.sessionBlocking(this::runEverything);
    observed.transactionBlocking(tx -> tx.transactionBlocking(this::runEverything));
  }

  private boolean runEverything(SqlClient client) {
    await(insert(client, 1));
    await(client.sql(THOUSAND).list(int.class));
    await(client.batch(INSERT, List.of(2, 3, 4)));
    await(client.atomically(client.sql(INSERT, 5), client.sql("table t")));
    await(Recorder.all(client.sql(THOUSAND).publish(int.class)));
    await(client.copyIn("t", Item.class, List.of(new Item(6), new Item(7))));
    await(client.copyIn("copy t (n) from stdin", new ByteArrayInputStream(new byte[] {'8', '\n'})));
    await(client.copyOut("copy t to stdout", OutputStream.nullOutputStream()));
    await(client.script("select 1; delete from t"));
    assertSeen(
        INSERT + ": 1",
        THOUSAND + ": 1000",
        INSERT + " x3: 3",
        INSERT + ": 1",
        "table t: 5",
        THOUSAND + ": 1000",
        "copy t from stdin: 2",
        "copy t (n) from stdin: 1",
        "copy t to stdout: 8",
        "select 1; delete from t: 9");
    return true;
  }

  @Test
  void failuresAreObservedWhetherOrNotTheWorkWasSent() {
    Database observed = open(observing());
    Throwable reported = failure(observed.sql("select 1/0").count());
    assertThat(seen.get(0).ends().get(0).error()).isSameAs(reported);
    assertThat(seen.get(0).start().address())
        .isEqualTo(new ServerAddress(server.host(), server.port(), Observer.DATABASE))
        .isEqualTo(observed.address());
    assertSeen("select 1/0: 22012");

    observed.close();
    failure(insert(observed, 1));
    failure(observed.atomically(observed.sql("select 2")));
    End unsent = seen.get(0).ends().get(0);
    assertThat(unsent.queued()).isEqualTo(unsent.elapsed());
    assertSeen(INSERT + ": 08003", "select 2: 08003");
  }

  @Test
  void theQueueTimeEndsWhenTheStatementIsSent() {
    Database observed = open(observing());
    CompletableFuture<Void> release = borrow(observed);
    seen.clear();
    observer.closeGate();
    CompletableFuture<Long> held = observed.sql(Observer.WAIT_AT_GATE).count();
    long submitted = System.nanoTime();
    observed.sql("select 2").count().cancel(false);
    long released = System.nanoTime();
    release.complete(null);
    observer.awaitWaitingAtGate(1);
    long running = System.nanoTime();
    observer.backends("true");
    long stillRunning = System.nanoTime();
    observer.openGate();
    await(held);

    End end = seen.get(0).ends().get(0);
    assertThat(end.queued().toNanos()).isGreaterThanOrEqualTo(released - submitted);
    assertThat(end.elapsed().minus(end.queued()).toNanos())
        .isGreaterThanOrEqualTo(stillRunning - running);
    assertSeen(Observer.WAIT_AT_GATE + ": 1", "select 2: 57014");
  }

  @Test
  void aStreamThatIsLeftEarlyEndsWithoutAnError() {
    Database observed = open(observing());
    Recorder.subscribe(observed.sql(ENDLESS).publish(int.class), 2).awaitItems(2).cancel();
    assertSeen(ENDLESS + ": 2");

    observed.transactionBlocking(
        tx -> {
          Recorder.subscribe(tx.sql(THOUSAND).publish(int.class), 1).awaitItems(1).cancel();
          return Recorder.subscribe(tx.sql(THOUSAND).publish(int.class), 1).awaitItems(1);
        });
    assertSeen(THOUSAND + ": 256", THOUSAND + ": 256");

    String faulty = "select 1 / (300 - n) from generate_series(1, 300) n";
    throwsState(
        "22012",
        () ->
            observed.transactionBlocking(
                tx -> {
                  try (Stream<Integer> rows = tx.sql(faulty).stream(int.class)) {
                    return rows.toList();
                  }
                }));
    assertSeen(faulty + ": 22012");
  }

  @Test
  void adbaOperationsWithSqlAreObserved() {
    Session session = open(observing()).dataSource().getSession();
    session.rowCountOperation(INSERT).set("$1", 1).submit();
    session.arrayRowCountOperation(INSERT).set("$1", List.of(2, 3)).submit();
    var multi = session.multiOperation("table t; select 1");
    multi.rowOperation().submit();
    multi.submit();
    var end = session.transactionCompletion();
    session.rowOperation("select 1/0").submit();
    session.operation("select 2").submit();
    session.commitMaybeRollback(end);
    var late = session.operation("select 3");
    session.close();
    assertThatIllegalStateException().isThrownBy(late::submit);
    assertSeen(
        INSERT + ": 1",
        INSERT + " x2: 2",
        "table t; select 1: 4",
        "select 1/0: 22012",
        "select 2: SqlSkippedException",
        "select 3: IllegalStateException");
  }

  @Test
  void anObserverThatThrowsOrDeclinesHarmsNoStatement() {
    Database observed =
        open(
            builder()
                .observer(
                    start ->
                        switch (start.sql()) {
                          case "select 1" -> throw new AssertionError("at the start");
                          case "select 2" -> null;
                          default ->
                              end -> {
                                throw new AssertionError("at the end");
                              };
                        }));
    Logger log = Logger.getLogger("dev.penstock");
    Level level = log.getLevel();
    log.setLevel(Level.OFF);
    closeAfterTest(() -> log.setLevel(level));
    for (int n = 1; n <= 3; n++) {
      assertThat(await(observed.sql("select " + n).one(int.class))).isEqualTo(n);
    }
  }
}
