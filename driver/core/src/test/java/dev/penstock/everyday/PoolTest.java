package dev.penstock.everyday;

import static dev.penstock.config.PenstockSessionProperty.MAX_QUEUED_OPERATIONS;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.contract.Stages;
import dev.penstock.testkit.Relay;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;

class PoolTest extends Fixture {
  @Test
  void transactionsHaveTheWholePoolAndStatementsStillRun() {
    CompletableFuture<Void> first = borrow(db);
    List<CompletableFuture<Void>> others = List.of(borrow(db), borrow(db));
    var fourth = db.transaction(tx -> insert(tx, 4));

    await(insert(db, 1));
    assertThat(fourth).isNotDone();
    first.complete(null);
    await(fourth);
    assertThat(observer.stored()).containsExactly(1, 4);
    others.forEach(other -> other.complete(null));
    eventually(() -> assertThat(observer.backends("true")).hasSize(3));
  }

  @Test
  void aPoolOfOneServesEveryKindOfWorkInTurn() {
    int pid = pid(single);
    List.of(
            insert(single, 1),
            single.transaction(tx -> insert(tx, 2)),
            insert(single, 3),
            single.batch(INSERT, List.of(4)),
            single.script("insert into t values (5)"),
            single.session(session -> insert(session, 6)),
            single.atomically(single.sql(INSERT, 7)),
            single.copyIn("copy t (n) from stdin", new ByteArrayInputStream("8\n".getBytes(UTF_8))),
            Recorder.all(single.sql("insert into t values (9) returning n").publish(int.class)))
        .forEach(Stages::await);
    assertThat(observer.stored()).containsExactlyInAnyOrder(1, 2, 3, 4, 5, 6, 7, 8, 9);
    assertThat(pid(single)).isEqualTo(pid);
  }

  @Test
  void aStatementNeverJoinsAnothersTransaction() {
    CompletableFuture<Void> transaction = borrow(single);
    var outsider = insert(single, 1);
    transaction.completeExceptionally(new IllegalStateException("roll back"));
    await(outsider);
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void aSteadyFlowOfStatementsDoesNotStarveATransaction() {
    var stop = new AtomicBoolean();
    var flows = Stream.generate(() -> repeatUntil(stop)).limit(8).toList();
    try {
      pid(single);
      assertThat(await(single.<Long>transaction(tx -> insert(tx, 1)))).isOne();
    } finally {
      stop.set(true);
    }
    flows.forEach(Stages::await);
  }

  @Test
  void aFullPoolSaysWhatHoldsIt() {
    Database small = open(builder().maxConnections(1).acquireTimeout(ofSeconds(1)));
    CompletableFuture<Void> holder = borrow(small);
    var statement = insert(small, 1);
    var transaction = small.transaction(tx -> insert(tx, 2));

    for (var waiter : List.of(statement, transaction)) {
      assertThat(failsCleanly(waiter, "08001"))
          .hasMessageContainingAll("No connection within", "1 of 1", "1 transaction", "waiting");
    }
    holder.complete(null);
    await(small.transaction(tx -> insert(tx, 3)));
    assertThat(observer.stored()).containsExactly(3);
  }

  @Test
  void aFullQueueRefusesAndRecovers() {
    Database small = open(builder().maxConnections(1).property(MAX_QUEUED_OPERATIONS, 5));
    CompletableFuture<Void> holder = borrow(small);
    var queued = IntStream.range(0, 4).mapToObj(n -> insert(small, n)).toList();
    failsCleanly(insert(small, 5), "53000");

    holder.complete(null);
    queued.forEach(Stages::await);
    await(insert(small, 6));
    assertThat(observer.stored()).containsExactlyInAnyOrder(0, 1, 2, 3, 6);
  }

  @Test
  void theDataSourceDrawsOnTheSamePool() {
    int pid = pid(single);
    CompletableFuture<Long> waiting;
    try (Session session = single.dataSource().getSession()) {
      var adbaPid =
          session.<Integer>outOperation("select pg_backend_pid()").apply(row -> row.get(int.class));
      assertThat(await(adbaPid.submit().getCompletionStage())).isEqualTo(pid);
      waiting = insert(single, 1);
      await(session.operation("set search_path = nowhere").submit().getCompletionStage());
      assertThat(waiting).isNotDone();
    }
    assertThat(await(waiting)).isOne();
    assertThat(pid(single)).isEqualTo(pid);
  }

  @Test
  void aFullQueueDoesNotFailTheTransactionThatItIsWaitingFor() {
    Database small = open(builder().maxConnections(1).property(MAX_QUEUED_OPERATIONS, 5));
    small.transactionBlocking(
        tx -> {
          IntStream.range(0, 10).forEach(n -> small.sql("select 1").count());
          return insert(tx, 1).join();
        });
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void aServerWithNoMoreRoomIsServedByTheConnectionsThereAre() {
    observer.run(
        "drop role if exists rationed; create role rationed login password 'x' connection limit 1");
    Database rationed = open(builder().user("rationed").password("x"));
    pid(rationed);
    Query query = rationed.sql("select pg_sleep(0.01)");
    assertThat(Stream.generate(query::count).limit(20).toList())
        .map(Stages::await)
        .containsOnly(1L);
  }

  @Test
  void theAcquireTimeoutCoversAResetThatIsNeverAnswered() {
    Relay relay = relay(Duration.ZERO);
    Database far = open(builder(relay).maxConnections(1).acquireTimeout(ofSeconds(1)));
    var used = new CompletableFuture<Boolean>();
    far.session(
        session ->
            session
                .sql("select 1")
                .count()
                .thenRun(() -> relay.silence(true))
                .thenRun(() -> used.complete(true)));
    await(used);
    try {
      failsCleanly(far.transaction(tx -> insert(tx, 1)), "08001");
    } finally {
      relay.silence(false);
    }
  }

  private CompletableFuture<Long> repeatUntil(AtomicBoolean stop) {
    return single
        .sql("select pg_sleep(0.001)")
        .count()
        .thenCompose(n -> stop.get() ? completedFuture(n) : repeatUntil(stop));
  }
}
