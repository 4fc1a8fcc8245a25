package dev.penstock.benchmarks.fdw;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.benchmarks.Figure;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.Client;
import dev.penstock.benchmarks.client.Turn;
import dev.penstock.error.PenstockException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * pgbench's statements, through Penstock. One at a time, each waits for the one before. Pipelined,
 * many selects are in flight on each connection, or a whole transfer goes in one round trip.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The answer hears of every failure.
final class PenstockBench implements Runner, Turn.Requests {
  private static final String BALANCE = "SELECT abalance FROM pgbench_accounts WHERE aid = $1";
  private static final String SERIALIZATION_FAILURE = "40001";
  private static final int SELECTS_IN_FLIGHT = 32;
  private static final int LARGEST_AMOUNT = 5000;

  /** Each of a transfer's statements meets one row. */
  private static final int ROWS_A_TRANSFER = 5;

  private final List<Database> connections;
  private final Work work;
  private final int scale;
  private final boolean pipelined;
  private final LongAdder failures = new LongAdder();
  private final SplittableRandom seeds;
  private volatile long seed;

  PenstockBench(Address address, Work work, int scale, boolean pipelined) {
    connections =
        Stream.generate(
                () ->
                    Penstock.builder()
                        .url(address.jdbcUrl())
                        .user(address.user())
                        .maxConnections(1)
                        .build())
            .limit(work.connections())
            .toList();
    this.work = work;
    this.scale = scale;
    this.pipelined = pipelined;
    // No contender finds its accounts in the cache because another has just read the same.
    seeds = new SplittableRandom(List.of(address.database(), work.name(), pipelined).hashCode());
  }

  @Override
  public Sample turn(Duration length) throws Exception {
    seed = seeds.nextLong();
    int lanes = connections.size() * (pipelined && !work.writes() ? SELECTS_IN_FLIGHT : 1);
    Sample tried = new Turn(this, lanes, false, true).measure(length, 1);
    long failed = failures.sumThenReset();
    return new Sample(tried.units() - failed, tried.nanos(), tried.figures())
        .with(Figure.FAILURES, failed);
  }

  @Override
  public void send(int request, Client.Answer answer) {
    // The lanes are a multiple of the connections, so each lane keeps to one.
    Database database = connections.get(request % connections.size());
    if (!work.writes()) {
      database.sql(BALANCE, account(random(request))).one(Integer.class).whenComplete(answer);
      return;
    }
    transfer(database, request)
        .whenComplete(
            (rows, error) -> {
              if (error != null && isSerializationFailure(error)) {
                // As in pgbench, it is counted and not tried again.
                failures.increment();
                answer.accept(ROWS_A_TRANSFER, null);
              } else {
                answer.accept(rows, error);
              }
            });
  }

  @Override
  public int rightAnswer(int request) {
    return work.writes() ? ROWS_A_TRANSFER : Bank.openingBalance(account(random(request)));
  }

  @Override
  public void close() {
    connections.forEach(Database::close);
  }

  /** Yields the number of rows that its statements met. */
  private CompletableFuture<Integer> transfer(Database database, int request) {
    if (pipelined) {
      return database
          .atomically(statements(database, request))
          .thenApply(counts -> counts.stream().mapToInt(Math::toIntExact).sum());
    }
    return database.transaction(
        tx -> {
          CompletableFuture<Integer> rows = CompletableFuture.completedFuture(0);
          for (Query next : statements(tx, request)) {
            rows = rows.thenCompose(sum -> next.count().thenApply(met -> sum + met.intValue()));
          }
          return rows;
        });
  }

  private List<Query> statements(SqlClient client, int request) {
    SplittableRandom random = random(request);
    int aid = account(random);
    int tid = 1 + random.nextInt(scale * Bank.TELLERS_A_BRANCH);
    int bid = 1 + random.nextInt(scale);
    int delta = random.nextInt(-LARGEST_AMOUNT, LARGEST_AMOUNT + 1);
    return List.of(
        client.sql(
            "UPDATE pgbench_accounts SET abalance = abalance + $1 WHERE aid = $2", delta, aid),
        client.sql(BALANCE, aid),
        client.sql(
            "UPDATE pgbench_tellers SET tbalance = tbalance + $1 WHERE tid = $2", delta, tid),
        client.sql(
            "UPDATE pgbench_branches SET bbalance = bbalance + $1 WHERE bid = $2", delta, bid),
        client.sql(
            "INSERT INTO pgbench_history (tid, bid, aid, delta, mtime)"
                + " VALUES ($1, $2, $3, $4, CURRENT_TIMESTAMP)",
            tid,
            bid,
            aid,
            delta));
  }

  private SplittableRandom random(int request) {
    return new SplittableRandom(seed + request);
  }

  private int account(SplittableRandom random) {
    return 1 + random.nextInt(scale * Bank.ACCOUNTS_A_BRANCH);
  }

  private static boolean isSerializationFailure(Throwable error) {
    return PenstockException.in(error)
        .filter(e -> SERIALIZATION_FAILURE.equals(e.getSqlState()))
        .isPresent();
  }
}
