package dev.penstock.benchmarks.soak;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.error.PenstockException;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Threads that make transfers, each tried once, and write down what the driver said. */
final class Tellers {
  static final int COUNT = 16;

  /**
   * So many tellers all pay from account 0, and wait for each other's lock on it. They are fewer
   * than the pool's connections, or a plain pool would deadlock too.
   */
  private static final int RIVALS = 4;

  /** Longer than the pool's wait for a connection. */
  private static final int PATIENCE_SECONDS = 60;

  private static final String CHANGE = "update account set balance = balance + $2 where id = $1";
  private static final String RECORD = "insert into transfer values ($1, $2, $3, $4)";
  private static final String ALL_IN_ONE =
      """
      with recorded as (insert into transfer values ($1, $2, $3, $4))
      update account set balance = balance + case id when $2 then -$4 else $4 end
      where id in ($2, $3)
      """;

  private final Database db;
  private final Books books;
  private final AtomicInteger ids = new AtomicInteger();
  private final Set<String> problems = ConcurrentHashMap.newKeySet();
  private final AtomicInteger lockHolds = new AtomicInteger();
  private final Tenants tenants;
  private final List<Thread> threads;
  private volatile boolean stopping;

  Tellers(Database db, Books books) {
    this.db = db;
    this.books = books;
    tenants = new Tenants(db, problems::add);
    threads =
        IntStream.range(0, COUNT)
            .mapToObj(n -> new Thread(() -> work(n < RIVALS), "teller"))
            .toList();
  }

  void start() {
    threads.forEach(Thread::start);
  }

  /** Waits for the transfers under way, and returns how the driver misbehaved, if it did. */
  Set<String> stop() throws InterruptedException {
    stopping = true;
    for (Thread thread : threads) {
      thread.join();
    }
    return problems;
  }

  /** How many transfers have committed after waiting for the pool with a lock held. */
  int lockHolds() {
    return lockHolds.get();
  }

  long tenantReads() {
    return tenants.reads();
  }

  private void work(boolean isRival) {
    try {
      while (!stopping) {
        int id = ids.getAndIncrement();
        if (id % 7 == 0) {
          tenants.readAll().get(PATIENCE_SECONDS, SECONDS);
        }
        attempt(id, isRival);
      }
    } catch (TimeoutException e) {
      problems.add("A transfer's future did not settle within " + PATIENCE_SECONDS + " s.");
    } catch (ExecutionException | InterruptedException | RuntimeException e) {
      problems.add("A transfer failed with no word on whether it ran: " + e);
    }
  }

  private void attempt(int id, boolean isRival)
      throws ExecutionException, InterruptedException, TimeoutException {
    try {
      submit(id, isRival).get(PATIENCE_SECONDS, SECONDS);
      books.acknowledge(id);
    } catch (ExecutionException e) {
      books.fail(id, PenstockException.in(e).orElseThrow(() -> e).mayHaveRun());
      // While there is no primary, failures come at once.
      Thread.sleep(10);
    }
  }

  /** Takes turns among the ways to commit, since each decides for itself what a loss means. */
  private CompletableFuture<?> submit(int id, boolean isRival) {
    var random = new SplittableRandom(id);
    // Locking the lower account first spares most deadlocks. A negative amount goes the other way.
    int payer = isRival ? 0 : random.nextInt(1, Books.ACCOUNTS - 1);
    int payee = random.nextInt(payer + 1, Books.ACCOUNTS);
    var transfer = new Transfer(id, payer, payee, random.nextInt(-100, 100));
    return switch (id % 4) {
      case 0 -> db.sql(ALL_IN_ONE, id, payer, payee, transfer.amount).count();
      case 1 -> db.batch(ALL_IN_ONE, List.of(transfer));
      case 2 -> db.atomically(transfer.steps(db));
      default ->
          isRival ? readWithLockHeld(transfer) : db.transaction(tx -> inTurn(transfer.steps(tx)));
    };
  }

  /** The reads must not get stuck behind a rival's statement that waits for this lock. */
  private CompletableFuture<?> readWithLockHeld(Transfer transfer) {
    return db.transaction(
            tx ->
                tx.sql("select from account where id = 0 for update")
                    .count()
                    .thenCompose(locked -> tenants.readAll())
                    .thenCompose(read -> inTurn(transfer.steps(tx))))
        .thenRun(lockHolds::incrementAndGet);
  }

  private static CompletableFuture<Long> inTurn(List<Query> steps) {
    CompletableFuture<Long> done = CompletableFuture.completedFuture(0L);
    for (Query step : steps) {
      done = done.thenCompose(before -> step.count());
    }
    return done;
  }

  private record Transfer(int id, int payer, int payee, int amount) {
    List<Query> steps(SqlClient client) {
      return List.of(
          client.sql(CHANGE, payer, -amount),
          client.sql(CHANGE, payee, amount),
          client.sql(RECORD, id, payer, payee, amount));
    }
  }
}
