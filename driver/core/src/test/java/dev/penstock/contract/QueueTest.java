package dev.penstock.contract;

import static dev.penstock.config.PenstockSessionProperty.MAX_QUEUED_BYTES;
import static dev.penstock.config.PenstockSessionProperty.MAX_QUEUED_OPERATIONS;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static jdk.incubator.sql2.TransactionOutcome.ROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.error.PenstockException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueTest extends Fixture {
  private final CompletableFuture<Integer> head = new CompletableFuture<>();

  @ParameterizedTest
  @CsvSource({"100000, 1000", "24, 4000000"})
  void heavyTrafficInBothDirectionsFinishes(int statements, int bytes) throws InterruptedException {
    int window = 5000;
    var outstanding = new Semaphore(window);
    var right = new AtomicInteger();
    String padding = "x".repeat(bytes);
    for (int n = 0; n < statements; n++) {
      String sent = n + padding;
      outstanding.acquire();
      value(session, "select $1::text", sent)
          .whenComplete(
              (echoed, error) -> {
                right.addAndGet(sent.equals(echoed) ? 1 : 0);
                outstanding.release();
              });
    }
    outstanding.acquire(window);
    assertThat(right).hasValue(statements);
  }

  @Test
  void operationPastTheBoundFailsAsNotSent() {
    Session bounded = sessionWith(MAX_QUEUED_OPERATIONS, 10);
    insert(bounded, head);
    var inserts = IntStream.range(1, 15).mapToObj(n -> insert(bounded, n)).toList();
    head.complete(0);

    inserts.subList(0, 9).forEach(Stages::await);
    inserts.subList(10, 14).forEach(QueueTest::assertRefused);
    assertThat(observer.stored()).contains(0, 9).doesNotContain(11, 12, 13, 14);
    assertUsable(bounded);
  }

  @Test
  void parametersPastTheBoundFailAsNotSentUntilThereIsRoom() {
    Session bounded = sessionWith(MAX_QUEUED_BYTES, 100_000L);
    Supplier<CompletableFuture<Object>> large =
        () -> value(bounded, "select length($1)", (Object) new byte[60_000]);
    insert(bounded, head);
    var fits = large.get();
    large.get();
    var tooMuch = large.get();
    head.complete(0);

    assertThat(await(fits)).isEqualTo(60_000);
    assertRefused(tooMuch);
    assertUsable(bounded);
    for (int again = 0; again < 3; again++) {
      assertThat(await(large.get())).isEqualTo(60_000);
    }
  }

  @Test
  void transactionThatOverflowsTheQueueRollsBack() {
    Session bounded = sessionWith(MAX_QUEUED_OPERATIONS, 10);
    var transaction = bounded.transactionCompletion();
    insert(bounded, head);
    IntStream.range(1, 15).forEach(n -> insert(bounded, n));
    var outcome = bounded.commitMaybeRollback(transaction);
    head.complete(0);

    assertThat(await(outcome)).isEqualTo(ROLLBACK);
    await(insert(bounded, 99));
    assertThat(observer.stored()).containsExactly(99);
  }

  private static void assertRefused(CompletionStage<?> operation) {
    assertThat(((PenstockException) assertFails(operation, "53000")).mayHaveRun()).isFalse();
  }
}
