package dev.penstock.everyday;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.allOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.PoolStats;
import dev.penstock.contract.Stages;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** All kinds of work draw on one pool, which uses all of its connections and wastes none. */
class OnePoolTest extends SharingFixture {
  @Test
  void aBurstOfSlowStatementsUsesTheWholePool() {
    observer.closeGate();
    var burst = Stream.generate(open(builder()).sql(WAIT_AT_GATE)::count).limit(30).toList();

    observer.awaitWaitingAtGate(10);

    observer.openGate();
    burst.forEach(Stages::await);
  }

  @Test
  void aTransactionTakesTheConnectionThatAStatementLeftIdle() {
    int pid = pid(db);
    eventually(() -> assertThat(db.stats().idle()).isOne());

    assertThat(db.transactionBlocking(Fixture::pid)).isEqualTo(pid);
    assertThat(observer.backends("true")).containsExactly(pid);
  }

  @Test
  void transactionsAndSessionsWaitWhenTheServerWillHaveNoMore() {
    observer.run(
        """
        drop role if exists thrifty;
        create role thrifty login password 'x' connection limit 1
        """);
    Database pool = open(builder().user("thrifty").password("x"));
    CompletableFuture<Void> holder = borrow(pool);
    long refusals = refusals();

    var transaction = pool.transaction(tx -> echo(tx, 1));
    CompletionStage<?> adba;
    try (Session session = pool.dataSource().getSession()) {
      adba = session.operation("select 1").submit().getCompletionStage();
    }
    eventually(() -> assertThat(refusals()).isGreaterThan(refusals + 2));

    assertThat(transaction).isNotDone();
    holder.complete(null);
    assertThat(await(transaction)).isOne();
    await(adba);
  }

  private static long refusals() {
    return server.log().lines().filter(line -> line.contains("for role \"thrifty\"")).count();
  }

  @ParameterizedTest
  @ValueSource(strings = {"statement", "transaction", "adba"})
  void failedConnectsBackOff(String api) throws IOException {
    var listener = closeAfterTest(new ServerSocket(0, 1024, InetAddress.getLoopbackAddress()));
    var connects = new AtomicInteger();
    new Thread(() -> hangUpOnAll(listener, connects)).start();
    Database pool = open(Penstock.builder().url(url(listener.getLocalPort())));
    long threads = ManagementFactory.getThreadMXBean().getTotalStartedThreadCount();
    long start = System.nanoTime();

    for (int i = 0; i < 850; i++) {
      CompletionStage<?> call =
          switch (api) {
            case "statement" -> echo(pool, i);
            case "transaction" -> pool.transaction(tx -> echo(tx, 1));
            default ->
                pool.dataSource().builder().build().attachOperation().submit().getCompletionStage();
          };
      fails(call, "08001");
    }

    // Once the pauses are at their longest, there are two tries a second.
    long allowed = 15 + 2 * Duration.ofNanos(System.nanoTime() - start).toSeconds();
    assertThat(connects.get()).isBetween(1, (int) allowed);
    assertThat(ManagementFactory.getThreadMXBean().getTotalStartedThreadCount() - threads)
        .isLessThan(2 * allowed + 20);
  }

  private static void hangUpOnAll(ServerSocket listener, AtomicInteger connects) {
    try {
      while (true) {
        var client = listener.accept();
        connects.incrementAndGet();
        client.close();
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  @Test
  void withdrawnWorkFreesItsMemoryWhileThePoolStandsStill() {
    CompletableFuture<Void> holder = borrow(single);
    var first = insert(single, 1);
    long before = heapInUse();

    for (int i = 0; i < 20; i++) {
      byte[] large = new byte[2 << 20];
      single.sql("select $1::bytea", large).count().cancel(true);
      single.batch("select $1::bytea", List.of(large)).cancel(true);
      single.transaction(tx -> tx.sql("select $1::bytea", large).count()).cancel(true);
      single.atomically(single.sql("select $1::bytea", large)).cancel(true);
      failsCleanly(single.sql("select $1::bytea", large).timeout(ofMillis(1)).count(), "57014");
    }

    assertThat(heapInUse() - before).isLessThan(20 << 20);
    assertThat(single.stats().waiting()).isOne();
    holder.complete(null);
    await(first);
  }

  private static long heapInUse() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  @Test
  void theGaugesCountEveryKindOfWork() {
    observer.closeGate();
    var statement = db.sql(WAIT_AT_GATE).count();
    var transaction = db.transaction(tx -> tx.sql(WAIT_AT_GATE).count());
    try (Session running = db.dataSource().getSession()) {
      running.operation(WAIT_AT_GATE).submit();
      observer.awaitWaitingAtGate(3);
      var waiting = List.of(echo(db, 1), echo(db, 2), db.transaction(tx -> echo(tx, 3)));
      Session attaching = db.dataSource().getSession();

      eventually(() -> assertThat(db.stats()).isEqualTo(new PoolStats(3, 3, 0, 4, 0)));

      attaching.close();
      observer.openGate();
      waiting.forEach(Stages::await);
    }
    await(allOf(statement, transaction));
    eventually(() -> assertThat(db.stats()).isEqualTo(new PoolStats(3, 0, 3, 0, 0)));
  }

  @Test
  void aBacklogThatMovesOutlastsTheAcquireTimeout() {
    Database pool = open(builder().maxConnections(1).acquireTimeout(ofSeconds(1)));
    String nap = "select pg_sleep(0.05)";
    var backlog = new ArrayList<CompletionStage<?>>();

    for (int i = 0; i < 10; i++) {
      backlog.add(pool.sql(nap).count());
      backlog.add(pool.transaction(tx -> tx.sql(nap).count()));
      try (Session session = pool.dataSource().getSession()) {
        backlog.add(session.operation(nap).submit().getCompletionStage());
      }
    }

    backlog.forEach(Stages::await);
    assertThat(pool.stats().timeouts()).isZero();
  }
}
