package dev.penstock.everyday;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Timeout.ThreadMode.SEPARATE_THREAD;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;
import dev.penstock.contract.Observer;
import dev.penstock.error.PenstockException;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/**
 * Gives each test two pools on a clean database with the table {@code t}, and checks afterwards
 * that neither has lost a connection or keeps one in a transaction.
 */
@Timeout(value = 30, threadMode = SEPARATE_THREAD)
abstract class Fixture {
  static final String INSERT = "insert into t values ($1)";
  static final String ENDLESS = "select generate_series(1, 2000000000)";
  static final PostgresServer server = PostgresServer.shared();
  static final Observer observer = Observer.SHARED;

  // These tests open many connections, and a trusted role logs in much faster than by SCRAM.
  private static final String ROLE = "everyday";

  static {
    observer.run("create role " + ROLE + " superuser login");
    server.authenticate(ROLE, "trust");
  }

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  /** A pool of three connections. */
  Database db;

  /** A pool of one connection, on which all work meets what earlier work left behind. */
  Database single;

  @BeforeEach
  void connect() {
    observer.reset();
    db = open(builder().maxConnections(3));
    single = open(builder().maxConnections(1));
  }

  @AfterEach
  @Timeout(value = 40, threadMode = SEPARATE_THREAD)
  void checkForLeaksAndClose() throws Exception {
    observer.openGate();
    try {
      await(db.session(first -> db.session(second -> db.sql("select 1").count())));
      await(single.session(only -> only.sql("select 1").count()));
      eventually(() -> assertThat(observer.backends("state like 'idle in trans%'")).isEmpty());
    } finally {
      for (AutoCloseable resource : opened) {
        resource.close();
      }
    }
  }

  static String url(int port) {
    return "postgresql://%s@%s:%d/%s".formatted(ROLE, server.host(), port, Observer.DATABASE);
  }

  static Database.Builder builder() {
    return Penstock.builder().url(url(server.port()));
  }

  static Database.Builder builder(Relay relay) {
    return Penstock.builder().url(url(relay.port()));
  }

  <T extends AutoCloseable> T closeAfterTest(T resource) {
    opened.push(resource);
    return resource;
  }

  Database open(Database.Builder builder) {
    return closeAfterTest(builder.build());
  }

  Relay relay(Duration roundTrip) {
    return closeAfterTest(Relay.to(server.host(), server.port(), roundTrip));
  }

  static CompletableFuture<Long> insert(SqlClient client, int n) {
    return client.sql(INSERT, n).count();
  }

  static int pid(SqlClient client) {
    return await(client.sql("select pg_backend_pid()").one(Integer.class));
  }

  /** After a plain transaction, its connection is idle and has no reset on the way. */
  static void leaveAConnectionReady(Database database) {
    await(database.transaction(tx -> tx.sql("select 1").count()));
  }

  /** Returns a statement that is running on the server, and will until the gate opens. */
  static CompletableFuture<Long> holdAtGate(SqlClient client) {
    observer.closeGate();
    CompletableFuture<Long> held = client.sql(WAIT_AT_GATE).count();
    observer.awaitWaitingAtGate(1);
    return held;
  }

  /** Keeps one connection in a transaction until the returned future is completed. */
  CompletableFuture<Void> borrow(Database database) {
    var begun = new CompletableFuture<Long>();
    var release = new CompletableFuture<Void>();
    database.transaction(
        tx -> tx.sql("select 1").count().thenAccept(begun::complete).thenCompose(none -> release));
    closeAfterTest(() -> release.complete(null));
    await(begun);
    return release;
  }

  static PenstockException fails(CompletionStage<?> stage, String... sqlStates) {
    return (PenstockException) assertFails(stage, sqlStates);
  }

  /** Asserts a failure that promises to have had no effect. */
  static PenstockException failsCleanly(CompletionStage<?> stage, String... sqlStates) {
    PenstockException failure = fails(stage, sqlStates);
    assertThat(failure.mayHaveRun()).as("mayHaveRun() of %s", failure).isFalse();
    return failure;
  }

  static PenstockException throwsState(String sqlState, ThrowingCallable call) {
    Throwable thrown = catchThrowable(call);
    assertThat(thrown).isInstanceOf(PenstockException.class);
    return fails(failedFuture(thrown), sqlState);
  }

  static void awaitNoActiveStatement() {
    eventually(() -> assertThat(observer.backends("state = 'active'")).isEmpty());
  }

  /** Waits until a count has stopped growing, and returns it. */
  static long plateau(LongSupplier count) {
    long before;
    do {
      before = count.getAsLong();
      LockSupport.parkNanos(MILLISECONDS.toNanos(100));
    } while (before == 0 || count.getAsLong() != before);
    return before;
  }
}
