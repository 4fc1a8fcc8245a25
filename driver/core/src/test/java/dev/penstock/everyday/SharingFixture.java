package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.contract.Stages;
import dev.penstock.testkit.Relay;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** For tests of statements that share a connection. */
abstract class SharingFixture extends Fixture {
  static final String ECHO = "select $1::int";

  /** Stores $1 after $2 milliseconds. Zero is stored as NULL, and so may be repeated. */
  static final String SLOW_INSERT = "insert into t select nullif($1, 0) where nap($2) >= 0";

  static final int FOREVER = 600_000;

  /** Far enough that many statements fit into a round trip. */
  Relay link;

  @BeforeEach
  void prepareToShare() {
    link = relay(ofMillis(5));
    // It is declared stable so that it shares connections.
    observer.run(
        """
        create function nap(millis int) returns int stable language plpgsql as
          'begin if millis > 0 then perform pg_sleep(millis / 1000.0); end if; return millis; end'
        """);
  }

  Database pool(int size) {
    return open(builder(link).maxConnections(size));
  }

  /** Runs a harmless statement in bursts, until the pool lets its text share a connection. */
  void teach(Database pool, String sql, Object... arguments) {
    Query query = pool.sql(sql, arguments);
    int burst = 12 * pool.stats().max();
    eventually(
        () -> {
          long before = link.roundTrips();
          Stream.generate(query::count).limit(burst).toList().forEach(Stages::await);
          assertThat(link.roundTrips() - before).as("round trips").isLessThan(burst / 2);
        });
  }

  /** Starts work while every free connection is taken, so that all of it is one backlog. */
  <T> T asBacklog(Database pool, int free, Supplier<T> work) {
    var holders = Stream.generate(() -> borrow(pool)).limit(free).toList();
    T started = work.get();
    holders.forEach(holder -> holder.complete(null));
    return started;
  }

  /** Runs SQL in a transaction, which stays open until the returned future is completed. */
  CompletableFuture<Void> hold(Database pool, String sql) {
    var begun = new CompletableFuture<Long>();
    var release = new CompletableFuture<Void>();
    pool.transaction(
        tx -> tx.sql(sql).count().thenAccept(begun::complete).thenCompose(none -> release));
    closeAfterTest(() -> release.complete(null));
    await(begun);
    return release;
  }

  static CompletableFuture<Integer> echo(SqlClient client, int n) {
    return client.sql(ECHO, n).one(int.class);
  }

  static void awaitWaiting(String event, int count) {
    String condition = "'" + event + "' in (wait_event, wait_event_type)";
    eventually(() -> assertThat(observer.backends(condition)).hasSize(count));
  }
}
