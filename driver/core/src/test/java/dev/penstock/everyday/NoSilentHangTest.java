package dev.penstock.everyday;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.contract.Stages;
import dev.penstock.testkit.Jvm;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every future ends, and so does close(), whatever user code does to a network thread. */
class NoSilentHangTest extends SharingFixture {
  /** The driver cannot refuse this wait, since the future that it waits for is the JDK's own. */
  private static <T> T blockOn(CompletableFuture<T> future) {
    allOf(future).join();
    return future.join();
  }

  /** Makes a callback run on the network thread, and not on the caller's. */
  private static <T> CompletableFuture<T> inCallback(SqlClient client, Supplier<T> code) {
    CompletableFuture<T> result = holdAtGate(client).thenApply(count -> code.get());
    observer.openGate();
    return result;
  }

  @Test
  void aBlockedThreadDrawsNoWorkAndGetsItsAnswer() {
    var release = new CompletableFuture<Integer>();
    var entered = new CompletableFuture<Integer>();
    closeAfterTest(() -> release.complete(0));
    var blocked =
        inCallback(
            db,
            () -> {
              entered.complete(blockOn(echo(db, 7)));
              return blockOn(release);
            });
    assertThat(await(entered)).isEqualTo(7);

    IntStream.range(0, 200).mapToObj(n -> echo(db, n)).toList().forEach(Stages::await);
    IntStream.range(0, 10)
        .mapToObj(n -> db.<Long>transaction(tx -> insert(tx, n)))
        .toList()
        .forEach(Stages::await);

    release.complete(1);
    assertThat(await(blocked)).isOne();
  }

  @Test
  void aCallbackThatWaitsForItsNeighbourGetsItsAnswer() {
    Database pool = pool(2);
    teach(pool, ECHO, 0);

    var sum =
        asBacklog(
            pool,
            2,
            () -> {
              var first = echo(pool, 1);
              var second = echo(pool, 2);
              return first.thenApply(one -> one + blockOn(second));
            });

    assertThat(await(sum)).isEqualTo(3);
  }

  @Test
  void aBodyThatWaitsForItsOwnConnectionIsShownTheFrame() {
    var transaction = single.transaction(tx -> completedFuture(blockOn(insert(tx, 1))));

    assertThat(failure(transaction))
        .hasMessageContainingAll("NoSilentHangTest.blockOn", "thenCompose");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aCallbackThatWaitsWhileNoOtherThreadIsLeftIsShownTheFrame() {
    Database pool = open(builder().maxConnections(1).acquireTimeout(ofSeconds(1)));

    var blocked = inCallback(pool, () -> blockOn(insert(pool, 1)));

    assertThat(failsCleanly(blocked, "08001")).hasMessageContaining("NoSilentHangTest.blockOn");
    assertThat(await(insert(pool, 2))).isOne();
  }

  @Test
  void anAdbaCallbackThatWaitsForItsOwnSessionIsShownTheFrame() {
    observer.closeGate();
    try (Session session = single.dataSource().getSession()) {
      var blocked =
          session
              .operation(WAIT_AT_GATE)
              .submit()
              .getCompletionStage()
              .thenApply(
                  none ->
                      blockOn(
                          session
                              .operation("select 1")
                              .submit()
                              .getCompletionStage()
                              .toCompletableFuture()));
      observer.awaitWaitingAtGate(1);
      observer.openGate();

      assertThat(failure(blocked)).hasMessageContaining("NoSilentHangTest.blockOn");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"statement", "transaction", "adba"})
  void closeEndsUnderSystemExitFromACallback(String api) {
    assertThat(run(Exiting.class, api)).containsExactly("closed");
  }

  @Test
  @Timeout(120)
  void everyFutureEndsAfterTheHeapWasFull() {
    assertThat(run(Starving.class, "")).containsExactly("0 futures are open", "then 7");
  }

  private static List<String> run(Class<?> program, String argument) {
    return Jvm.run(
        List.of(
            "-Xmx24m", "-cp", Jvm.classPath(), program.getName(), url(server.port()), argument));
  }

  static final class Exiting {
    public static void main(String[] args) {
      Database db = Penstock.connect(args[0]);
      Runnable hook =
          () -> {
            db.close();
            System.out.println("closed");
          };
      Runtime.getRuntime().addShutdownHook(new Thread(hook));
      String sql = "select pg_sleep(0.2)";
      CompletionStage<?> exit =
          switch (args[1]) {
            case "statement" -> db.sql(sql).count().thenRun(() -> System.exit(0));
            case "transaction" ->
                db.transaction(tx -> tx.sql(sql).count().thenRun(() -> System.exit(0)));
            default ->
                db.dataSource()
                    .getSession()
                    .operation(sql)
                    .submit()
                    .getCompletionStage()
                    .thenRun(() -> System.exit(0));
          };
      exit.toCompletableFuture().join();
    }
  }

  /** Its network threads run out of memory at whatever they are doing. */
  static final class Starving {
    private static volatile Object ballast;

    public static void main(String[] args) {
      var futures = new ArrayList<CompletableFuture<?>>();
      try (Database db = Penstock.builder().url(args[0]).maxConnections(4).build()) {
        Query query = db.sql("select repeat('x', 1000) from pg_sleep(0.005)");
        // The JVM gives up for good on a class whose first use meets a full heap. So a failure,
        // and then one round, come before it is filled.
        db.transaction(tx -> tx.sql("select 1 / 0").count()).exceptionally(failure -> 0L).join();
        for (int round = 0; round < 4; round++) {
          query.one(String.class).exceptionally(failure -> "").join();
          for (int i = 0; i < 50; i++) {
            futures.add(query.one(String.class));
            futures.add(db.transaction(tx -> tx.sql("select pg_sleep(0.005)").count()));
          }
          if (round > 0) {
            fillHeap();
          }
          ballast = null;
          allOf(futures.toArray(CompletableFuture<?>[]::new))
              .exceptionally(failure -> null)
              .completeOnTimeout(null, 20, SECONDS)
              .join();
        }
        long open = futures.stream().filter(future -> !future.isDone()).count();
        System.out.println(open + " futures are open");
        if (open > 0) {
          Runtime.getRuntime().halt(0);
        }
        System.out.println("then " + db.sql("select 7").one(int.class).join());
      }
    }

    private static void fillHeap() {
      for (int size = 1 << 16; size > 0; size /= 4) {
        try {
          while (true) {
            ballast = new Object[] {ballast, new byte[size]};
          }
        } catch (OutOfMemoryError full) {
          // Smaller pieces may still fit.
        }
      }
    }
  }
}
