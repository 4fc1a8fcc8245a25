package dev.penstock.everyday;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.PoolStats;
import dev.penstock.api.Query;
import dev.penstock.contract.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What makes progress on a plain pool of the same size does so here. */
class ProgressTest extends SharingFixture {
  private static final String ADD = "update counter set n = n + 1 where id = $1";
  private static final String LOCK_ROW = "select from counter where id = 1 for update";

  @BeforeEach
  void createTables() {
    observer.run(
        """
        create table counter (id int primary key, n int default 0);
        insert into counter values (1), (2);
        create table claim (id int unique deferrable initially deferred)
        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          select from counter where id = 1 for update | update counter set n = n + 1 where id = $1
          select from counter where id = 1 for update | select from counter where id = $1 for share
          lock table counter                          | select n from counter where id = $1
          lock table counter in share mode            | update counter set n = n + 1 where id = $1
          insert into claim values (1)                | insert into claim values (nullif($1, 2))
          """)
  void aLockHolderGetsWhatWasStartedBehindAWaiter(String lock, String waits) {
    Database pool = pool(3);
    teach(pool, waits, 2);
    teach(pool, ECHO, 0);
    CompletableFuture<Void> holder = hold(pool, lock);

    var started =
        asBacklog(
            pool, 2, () -> List.of(pool.sql(waits, 1).count(), echo(pool, 7), insert(pool, 1)));

    assertThat(await(started.get(1))).isEqualTo(7);
    await(started.get(2));
    awaitWaiting("Lock", 1);
    assertThat(started.get(0)).isNotDone();
    holder.completeExceptionally(new IllegalStateException("roll back"));
    assertThat(await(started.get(0))).isEqualTo(1L);
  }

  @Test
  void theLockMayBeAnotherProgramsToo() {
    Database pool = pool(2);
    teach(pool, ADD, 2);
    teach(pool, ECHO, 0);
    CompletableFuture<Void> stranger = hold(single, LOCK_ROW);

    var started = asBacklog(pool, 2, () -> List.of(pool.sql(ADD, 1).count(), echo(pool, 7)));

    assertThat(await(started.get(1))).isEqualTo(7);
    stranger.complete(null);
    await(started.get(0));
    assertThat(observer.run("select n from counter where id = 1")).containsExactly(1);
  }

  /** A plain pool would have served the read before the transactions that came after it. */
  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void laterWaitersCannotKeepASecondTryFromAConnection(int waiters) {
    Database pool = pool(waiters + 2);
    teach(pool, ADD, 2);
    teach(pool, ECHO, 0);
    CompletableFuture<Void> holder = hold(pool, LOCK_ROW);
    var writes = new ArrayList<CompletableFuture<Long>>();

    var read =
        asBacklog(
            pool,
            waiters + 1,
            () -> {
              IntStream.range(0, waiters).forEach(i -> writes.add(pool.sql(ADD, 1).count()));
              var echo = echo(pool, 7);
              IntStream.rangeClosed(0, waiters)
                  .forEach(i -> writes.add(pool.transaction(tx -> tx.sql(ADD, 1).count())));
              return echo;
            });

    assertThat(await(read)).isEqualTo(7);
    holder.complete(null);
    writes.forEach(Stages::await);
    assertThat(observer.run("select n from counter where id = 1")).containsExactly(writes.size());
    eventually(() -> assertThat(link.connections()).isLessThanOrEqualTo(waiters + 2));
  }

  @Test
  void aFunctionThatSwallowsErrorsStillWaitsForItsLock() {
    observer.run(
        """
        create function add(id int) returns int language plpgsql as $$
        begin
          update counter set n = n + 1 where counter.id = add.id;
          return 1;
        exception when others then return 0;
        end $$;
        create view adding as select id, add(id) from generate_series(1, 2) id
        """);
    String add = "select add from adding where id = $1";
    Database pool = pool(2);
    teach(pool, add, 2);
    teach(pool, ECHO, 0);
    CompletableFuture<Void> stranger = hold(single, LOCK_ROW);

    var started = asBacklog(pool, 2, () -> List.of(pool.sql(add, 1).one(int.class), echo(pool, 7)));

    await(started.get(1));
    awaitWaiting("Lock", 1);
    stranger.complete(null);
    assertThat(await(started.get(0))).isOne();
  }

  @Test
  void aDeferredTriggerThatSwallowsErrorsLosesNoWrite() {
    observer.run(
        """
        create table event (id int);
        create function tally() returns trigger language plpgsql as $$
        begin
          update counter set n = n + 1 where id = new.id;
          return null;
        exception when others then return null;
        end $$;
        create constraint trigger tally after insert on event
          deferrable initially deferred for each row execute function tally()
        """);
    Database pool = pool(2);
    Query harmless = pool.sql("insert into event values ($1)", 2);
    for (int round = 0; round < 3; round++) {
      Stream.generate(harmless::count).limit(6).toList().forEach(Stages::await);
    }
    teach(pool, ECHO, 0);
    CompletableFuture<Void> stranger = hold(single, LOCK_ROW);

    var started =
        asBacklog(pool, 2, () -> List.of(pool.sql(harmless.toString(), 1).count(), echo(pool, 7)));

    await(started.get(1));
    String longWait = "wait_event_type = 'Lock' and clock_timestamp() - query_start > '100 ms'";
    eventually(() -> assertThat(observer.backends(longWait)).hasSize(1));
    stranger.complete(null);
    await(started.get(0));
    assertThat(observer.run("select n from counter where id = 1")).containsExactly(1);
  }

  @Test
  void tenTransactionsHaveTheWholePoolAndEachReadsBesideIt() {
    Database pool = open(builder());
    var open = new AtomicInteger();
    var allOpen = new CompletableFuture<Void>();
    var allRead = new CompletableFuture<Void>();
    var reads = new AtomicInteger();
    IntFunction<CompletableFuture<Void>> transaction =
        n ->
            pool.transaction(
                tx ->
                    insert(tx, n)
                        .thenCompose(count -> arrive(open, allOpen))
                        .thenCompose(none -> echo(pool, n))
                        .thenCompose(same -> arrive(reads, allRead)));

    IntStream.range(0, 10).mapToObj(transaction).toList().forEach(Stages::await);

    assertThat(observer.stored()).hasSize(10);
    eventually(() -> assertThat(pool.stats()).isEqualTo(new PoolStats(10, 0, 10, 0, 0)));
  }

  private static CompletableFuture<Void> arrive(AtomicInteger count, CompletableFuture<Void> all) {
    if (count.incrementAndGet() == 10) {
      all.complete(null);
    }
    return all;
  }

  @Test
  void statementsThatFillThePoolOpenNoRescueConnection() {
    observer.closeGate();
    var held = Stream.generate(db.sql(WAIT_AT_GATE)::count).limit(3).toList();
    observer.awaitWaitingAtGate(3);

    failsCleanly(db.sql(INSERT, 1).timeout(ofMillis(400)).count(), "57014");

    assertThat(observer.backends("true")).hasSize(3);
    observer.openGate();
    held.forEach(Stages::await);
  }

  @Test
  void threadsThatLockARowAndReadBesideItNeverHang() throws Exception {
    Database pool = open(builder());
    ExecutorService threads = Executors.newCachedThreadPool();
    closeAfterTest(threads::shutdownNow);
    var workers = new ArrayList<Future<?>>();
    workers.add(
        threads.submit(
            () -> {
              for (int i = 0; i < 100; i++) {
                pool.transactionBlocking(
                    tx -> tx.sql(ADD, 1).count().join() + echo(pool, 1).join());
              }
            }));
    for (int writer = 0; writer < 6; writer++) {
      workers.add(
          threads.submit(
              () -> IntStream.range(0, 100).forEach(i -> pool.sql(ADD, 1).count().join())));
    }
    for (Future<?> worker : workers) {
      worker.get();
    }
    assertThat(observer.run("select n from counter where id = 1")).containsExactly(700);
  }
}
