package dev.penstock.faults;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Timeout.ThreadMode.SEPARATE_THREAD;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.config.PenstockSessionProperty;
import dev.penstock.contract.ChildJvm;
import dev.penstock.error.PenstockException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Far more, or far larger, than usual. */
@Timeout(value = 180, threadMode = SEPARATE_THREAD)
class OverloadTest extends Fixture {
  private static final int QUEUE = 50_000;

  private final AtomicInteger succeeded = new AtomicInteger();
  private final AtomicInteger refused = new AtomicInteger();
  private final AtomicReference<Throwable> unexpected = new AtomicReference<>();

  /**
   * Counts outcomes without keeping them. It submits from a short stack, which is cheap to copy.
   */
  private void submitMany(int count, String refusal, Supplier<CompletionStage<?>> work) {
    Runnable submitter =
        () -> {
          for (int i = 0; i < count; i++) {
            work.get().whenComplete((value, failure) -> count(failure, refusal));
          }
        };
    CompletableFuture.runAsync(submitter, task -> new Thread(task).start()).join();
  }

  private void count(Throwable failure, String refusal) {
    if (failure == null) {
      succeeded.incrementAndGet();
    } else if (PenstockException.in(failure)
        .filter(e -> e.getSqlState().equals(refusal) && !e.mayHaveRun())
        .isPresent()) {
      refused.incrementAndGet();
    } else {
      unexpected.compareAndSet(null, failure);
    }
  }

  private void awaitOutcomes(int count) {
    eventually(
        () -> {
          if (unexpected.get() == null) {
            assertThat(succeeded.get() + refused.get()).isEqualTo(count);
          }
        });
    assertThat(unexpected.get()).isNull();
  }

  @ParameterizedTest
  @CsvSource({"false, TLS, 200000", "true, PLAIN, 1000000"})
  void farMoreOperationsThanTheQueueHolds(boolean adba, Transport transport, int count) {
    Database db =
        open(
            Site.builder(transport)
                .maxConnections(1)
                .property(PenstockSessionProperty.MAX_QUEUED_OPERATIONS, QUEUE));
    Site.closeGate();
    if (adba) {
      try (Session session = db.dataSource().getSession()) {
        submit(session.operation("select gate(1)"));
        Site.awaitWaitingAtGate(1);
        submitMany(count, "53000", () -> submit(session.operation("insert into t values (1)")));
      }
    } else {
      db.sql("select gate(1)").count();
      Site.awaitWaitingAtGate(1);
      submitMany(count, "53000", db.sql("insert into t values (1)")::count);
    }
    Site.openGate();

    awaitOutcomes(count);
    // ADBA counts only what is unsent, and the socket's buffers take many more.
    assertThat(succeeded).hasValueBetween(QUEUE - 10, adba ? count / 2 : QUEUE);
    assertThat(Site.run("select count(*) from t")).containsExactly(succeeded.get());
    assertUsable(db);
  }

  @Test
  void aCrowdThatGivesUpTogetherTakesFewThreads() {
    int crowd = 30_000;
    Duration patience = Duration.ofSeconds(1);
    Database db = open(Site.builder(Transport.PLAIN).maxConnections(1).acquireTimeout(patience));
    long threadsBefore = ManagementFactory.getThreadMXBean().getTotalStartedThreadCount();
    Site.closeGate();
    var held = db.transaction(tx -> tx.sql("select gate(1)").count());
    Site.awaitWaitingAtGate(1);

    submitMany(crowd, "08001", () -> db.transaction(tx -> tx.sql("select 1").count()));
    submitMany(crowd, "57014", db.sql("select 1").timeout(patience.dividedBy(2))::count);

    awaitOutcomes(2 * crowd);
    assertThat(ManagementFactory.getThreadMXBean().getTotalStartedThreadCount() - threadsBefore)
        .isLessThan(100);
    Site.openGate();
    await(held);
    assertUsable(db);
  }

  @ParameterizedTest
  @CsvSource({"PLAIN, 100000000", "TLS, 30000000"})
  void aHugeValueGoesBothWaysAndIsNotKept(Transport transport, int size) {
    Database db = open(Site.builder(transport).maxConnections(1));
    Query small = db.sql("select $1::bytea", new byte[1]);
    await(small.count()); // so that the large one comes in binary
    long before = heapInUse();

    assertEchoes(db, size);

    eventually(() -> assertThat(heapInUse() - before).isLessThan(size / 2));
    assertUsable(db);
  }

  private static void assertEchoes(Database db, int size) {
    byte[] value = new byte[size];
    new SplittableRandom(1).nextBytes(value);
    byte[] echo = await(db.sql("select $1::bytea", value).one(byte[].class));
    assertThat(Arrays.mismatch(echo, value)).isEqualTo(-1);
  }

  private static long heapInUse() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  @Test
  void noticesAndClaimedLengthsFitInASmallHeap() throws Exception {
    assertThat(ChildJvm.runIn64Megabytes(SmallHeap.class, Site.server.url()))
        .containsExactly("PLAIN: 20000 notices, then 08006", "TLS: 20000 notices, then 08006");
  }
}
