package dev.penstock.everyday;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.penstock.api.Database;
import dev.penstock.contract.Stages;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ThreadTest extends Fixture {
  static Stream<Named<Consumer<Database>>> blockingCalls() {
    return Stream.of(
        named("join", db -> db.sql("select 1").count().join()),
        named("join on a later stage", db -> db.sql("select 1").count().thenApply(n -> n).join()),
        named("join on a transaction", db -> db.transaction(tx -> insert(tx, 1)).join()),
        named("stream", db -> db.sql("select 1").stream(int.class).toList()),
        named("transactionBlocking", db -> db.transactionBlocking(tx -> 1)),
        named("sessionBlocking", db -> db.sessionBlocking(session -> 1)));
  }

  @ParameterizedTest
  @MethodSource("blockingCalls")
  void blockingOnTheNetworkThreadThrowsInsteadOfHanging(Consumer<Database> call) {
    var blocked = holdAtGate(single).thenRun(() -> call.accept(single));
    observer.openGate();
    assertThat(failure(blocked))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("network thread");
  }

  @Test
  void joiningInAnAsynchronousBodyFailsTheTransactionInsteadOfHanging() {
    observer.closeGate();
    var transaction =
        single.transaction(tx -> tx.sql(WAIT_AT_GATE).count().thenApply(n -> insert(tx, 1).join()));
    observer.awaitWaitingAtGate(1);
    observer.openGate();
    assertThat(failure(transaction)).isInstanceOf(IllegalStateException.class);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void anExecutorCompletesFuturesAndStartsBodiesWhichMayThenBlock() {
    ExecutorService executor = Executors.newCachedThreadPool(task -> new Thread(task, "mine"));
    closeAfterTest(executor::shutdown);
    Database own = open(builder().maxConnections(1).executor(executor));

    var chained = holdAtGate(own).thenApply(n -> threadName() + insert(own, 1).join());
    var failed = own.sql("select 1 / 0").count().handle((n, e) -> threadName());
    observer.openGate();
    // Waiting on a future can run its dependents, so only the last stages are awaited.
    assertThat(await(chained)).isEqualTo("mine1");
    assertThat(await(failed)).isEqualTo("mine");
    assertThat(
            await(
                own.<String>transaction(
                    tx -> completedFuture(threadName() + insert(tx, 2).join()))))
        .isEqualTo("mine1");
    assertThat(await(own.<String>session(session -> completedFuture(threadName()))))
        .isEqualTo("mine");
  }

  @Test
  void anExecutorThatRejectsLeavesNoFutureIncomplete() {
    ExecutorService executor = Executors.newSingleThreadExecutor();
    executor.shutdown();
    Database own = open(builder().maxConnections(1).executor(executor));
    var work = List.of(own.transaction(tx -> insert(tx, 1)), insert(own, 2));
    work.forEach(Stages::settle);
    assertThat(work).allMatch(CompletableFuture::isDone);
  }

  @Test
  void blockingBodiesRunOnTheCallersThread() {
    assertThat(db.<String>transactionBlocking(tx -> threadName())).isEqualTo(threadName());
    assertThat(db.<String>sessionBlocking(session -> threadName())).isEqualTo(threadName());
  }

  @Test
  void aLongQueueOfEmptyBodiesDoesNotOverflowTheStack() {
    CompletableFuture<Void> holder = borrow(single);
    var queued =
        Stream.generate(() -> single.session(session -> completedFuture(1))).limit(3000).toList();
    holder.complete(null);
    assertThat(queued).map(Stages::await).containsOnly(1);
  }

  private static String threadName() {
    return Thread.currentThread().getName();
  }
}
