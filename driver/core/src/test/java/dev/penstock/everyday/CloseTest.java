package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.util.concurrent.CompletableFuture.runAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.api.Database;
import dev.penstock.api.Listening;
import dev.penstock.api.Query;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CloseTest extends Fixture {
  private Database closing;

  @BeforeEach
  void openAnother() {
    closing = open(builder().maxConnections(2));
  }

  @Test
  void closeWaitsForSubmittedWorkEvenBeforeTheFirstLogin() {
    var work = new ArrayList<CompletableFuture<?>>();
    for (int n = 0; n < 300; n += 3) {
      int first = n;
      work.add(insert(closing, first));
      work.add(
          closing.transaction(
              tx -> insert(tx, first + 1).thenCompose(one -> insert(tx, first + 2))));
    }
    closing.close();
    assertThat(work).allSatisfy(future -> assertThat(future).isCompleted());
    assertThat(observer.stored()).hasSize(300);
    awaitNoConnection();
  }

  @Test
  void aClosedDatabaseRefusesEveryKindOfWork() {
    Query early = closing.sql("select 1");
    closing.close();
    closing.close();
    List.of(
            early.count(),
            Recorder.all(early.publish(int.class)),
            closing.batch(INSERT, List.of(1)),
            closing.script("select 1"),
            closing.atomically(early),
            closing.transaction(tx -> insert(tx, 1)),
            closing.session(session -> insert(session, 1)),
            closing.copyIn("copy t from stdin", InputStream.nullInputStream()),
            closing.copyOut("copy t to stdout", OutputStream.nullOutputStream()),
            closing.listen("news", notification -> {}, () -> {}))
        .forEach(refused -> failsCleanly(refused, "08003"));
    throwsState("08003", () -> closing.transactionBlocking(tx -> 1));
    throwsState("08003", () -> early.stream(int.class).toList());
    assertThatThrownBy(() -> closing.dataSource().getSession())
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aStreamWhoseReaderHasStoppedFails() {
    var stalled = Recorder.subscribe(closing.sql(ENDLESS).publish(int.class), 1).awaitItems(1);
    closing.close();
    fails(stalled.end, "08003");
    awaitNoConnection();
  }

  @Test
  void aBlockingStreamThatWasLeftOpenFails() {
    Iterator<Integer> reader = closing.sql(ENDLESS).stream(int.class).iterator();
    reader.next();
    closing.close();
    throwsState("08003", () -> reader.forEachRemaining(row -> {}));
  }

  @Test
  void closeInACallbackDoesNotWait() {
    var closed = holdAtGate(closing).thenRun(closing::close);
    observer.openGate();
    await(closed);
    awaitNoConnection();
  }

  @Test
  void closeInACallbackOnTheExecutorDoesNotWait() {
    ExecutorService executor = Executors.newSingleThreadExecutor();
    closeAfterTest(executor::shutdown);
    Database own = open(builder().executor(executor));
    var closed =
        own.transaction(
            tx -> {
              own.close();
              return insert(tx, 1);
            });
    assertThat(await(closed)).isOne();
  }

  @Test
  void closeInABlockingBodyDoesNotWaitForThatBody() {
    closing.transactionBlocking(
        tx -> {
          closing.close();
          return insert(tx, 1).join();
        });
    assertThat(observer.stored()).containsExactly(1);
    awaitNoConnection();
  }

  @Test
  void closeEndsTheListeningConnectionAndLetsTheJvmExit() {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Listening listening = await(closing.listen("news", notification -> {}, () -> {}));
    await(closing.copyOut("copy t to stdout", OutputStream.nullOutputStream()));
    closing.close();
    listening.close();

    awaitNoConnection();
    eventually(
        () ->
            assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread) && !thread.isDaemon())
                .isEmpty());
  }

  @Test
  void aTransactionsStreamWhoseReaderHasStoppedFails() {
    var stalled = new Recorder<Integer>(1);
    var transaction =
        closing.transaction(
            tx -> {
              tx.sql(ENDLESS).publish(int.class).subscribe(stalled);
              return stalled.end;
            });
    stalled.awaitItems(1);
    try {
      await(runAsync(closing::close));
      fails(transaction, "08003");
    } finally {
      stalled.end.complete(List.of());
    }
  }

  private static void awaitNoConnection() {
    eventually(() -> assertThat(observer.backends("true")).isEmpty());
  }
}
