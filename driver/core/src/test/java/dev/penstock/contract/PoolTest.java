package dev.penstock.contract;

import static dev.penstock.config.PenstockSessionProperty.ACQUIRE_TIMEOUT;
import static dev.penstock.config.PenstockSessionProperty.APPLICATION_NAME;
import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.backendPid;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.time.Duration.ofMillis;
import static jdk.incubator.sql2.AdbaDataSourceProperty.MAX_IDLE_RESOURCES;
import static jdk.incubator.sql2.AdbaDataSourceProperty.MAX_RESOURCES;
import static jdk.incubator.sql2.AdbaSessionProperty.CACHING;
import static jdk.incubator.sql2.AdbaSessionProperty.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import jdk.incubator.sql2.AdbaSessionProperty.Caching;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoolTest extends Fixture {
  private static DataSource.Builder poolOf(int size) {
    return builder().property(MAX_RESOURCES, size).defaultSessionProperty(APPLICATION_NAME, "pool");
  }

  @Test
  void attachesQueueInOrderForTheOnlyConnection() {
    DataSource pool = open(poolOf(1));
    Session holder = attached(pool);
    Object pid = backendPid(holder);
    var pids = new ArrayList<CompletableFuture<Object>>();
    for (int n = 0; n < 10; n++) {
      try (Session waiter = pool.getSession()) {
        pids.add(value(waiter, "insert into t values ($1) returning pg_backend_pid()", n));
      }
    }
    assertUsable(holder);
    assertThat(observer.stored()).isEmpty();

    holder.close();
    assertThat(pids).map(Stages::await).containsOnly(pid);
    assertThat(observer.stored()).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
  }

  @Test
  void attachBeyondTheDefaultSizeTimesOutAndSaysWhy() {
    DataSource pool = open(builder());
    Stream.generate(() -> attach(pool.builder().build())).limit(32).toList().forEach(Stages::await);
    assertThat(
            assertFails(
                attach(pool.builder().property(ACQUIRE_TIMEOUT, ofMillis(150)).build()), "08001"))
        .message()
        .containsIgnoringCase("32 of 32 busy")
        .contains("32")
        .containsPattern("150|0\\.15");
  }

  @Test
  void waiterThatGaveUpOrWasAbortedTakesNoConnection() {
    DataSource pool = open(poolOf(1));
    Session holder = attached(pool);
    assertFails(attach(pool.builder().property(ACQUIRE_TIMEOUT, ofMillis(20)).build()), "08001");
    awaitClosed(pool.getSession().abort());
    Session patient = pool.getSession();
    holder.abort();
    assertUsable(patient);
  }

  @Test
  void waitingWorkFinishesAfterTheDataSourceIsClosed() {
    DataSource pool = open(poolOf(1));
    attached(pool);
    var waiting = insert(pool.getSession(), 1);
    pool.close();
    assertThat(await(waiting).getCount()).isOne();
    awaitConnections(0);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void idleConnectionsAreLimited(int idle) {
    DataSource pool = open(poolOf(3).property(MAX_IDLE_RESOURCES, idle));
    var sessions = Stream.generate(() -> attached(pool)).limit(3).toList();
    awaitConnections(3);
    sessions.forEach(each -> await(each.closeOperation()));
    awaitConnections(idle);
  }

  @Test
  void nothingButPreparedStatementsPassesToTheNextBorrower() {
    String state =
        """
        select concat_ws(' ', pg_backend_pid(), current_user, session_user,
          current_setting('work_mem'), current_setting('application_name'),
          to_regclass('pg_temp.scratch'), (select count(*) from t),
          (select count(*) from pg_cursors where name = 'held'),
          (select count(*) from pg_listening_channels()),
          (select count(*) from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()))""";
    String preparedAt = "select min(prepare_time) from pg_prepared_statements where statement = $1";
    DataSource pool = open(poolOf(1));
    Session first = attached(pool);
    Object clean = await(value(first, state));
    Object prepared = await(value(first, preparedAt, state));
    Stream.of(
            "set work_mem = '7MB'",
            "set application_name = 'other'",
            "create temporary table scratch ()",
            "declare held cursor with hold for select 1",
            "listen news",
            "select pg_advisory_lock(5)",
            "select nextval('t_arrival_seq')",
            "grant all on schema public to public",
            "grant all on t to public",
            "set session authorization pg_monitor",
            "set role pg_read_all_stats",
            "begin",
            "insert into t values (1, 1)")
        .forEach(sql -> await(execute(first, sql)));
    first.close();

    Session second = attached(pool);
    assertThat(await(value(second, state))).isEqualTo(clean);
    assertThat(await(value(second, preparedAt, state))).isNotNull().isEqualTo(prepared);
    assertFails(value(second, "select lastval()"), "55000");
  }

  @Test
  void failedTransactionDoesNotPassEither() {
    DataSource pool = open(poolOf(1));
    try (Session first = pool.getSession()) {
      execute(first, "begin");
      execute(first, DIVIDE_BY_ZERO);
    }
    assertUsable(pool.getSession());
  }

  @Test
  void borrowingCostsNoRoundTrip() {
    Relay relay = relay(Duration.ZERO);
    DataSource pool = open(builder(relay.port()).property(MAX_RESOURCES, 1));
    Session first = attached(pool);
    await(execute(first, "select pg_advisory_lock(5)"));
    await(first.closeOperation());
    observer.run("select pg_advisory_xact_lock(5)");
    eventually(() -> assertThat(observer.backends("state <> 'idle'")).isEmpty());

    long before = relay.roundTrips();
    assertUsable(attached(pool));
    assertThat(relay.roundTrips() - before).isLessThanOrEqualTo(1);
  }

  @Test
  void connectionIsReusedOnlyForEqualProperties() {
    DataSource pool = open(poolOf(1));
    Object pid = borrowedPid(pool.builder());
    assertThat(borrowedPid(pool.builder().property(CACHING, Caching.CACHED))).isEqualTo(pid);
    assertThat(borrowedPid(pool.builder().property(CACHING, Caching.NEW))).isNotEqualTo(pid);
    awaitConnections(1);

    Session other = pool.builder().property(APPLICATION_NAME, "other").build().attach();
    assertThat(await(value(other, "show application_name"))).isEqualTo("other");
    awaitConnections(0);
  }

  @Test
  void idleConnectionIsNoWayAroundThePassword() {
    DataSource pool =
        open(
            blankBuilder()
                .url("jdbc:postgresql://" + address(server.port()))
                .username(server.user()));
    borrowedPid(pool.builder().property(PASSWORD, server.password()));
    assertFails(attach(pool.builder().property(PASSWORD, "wrong").build()), "28P01");
  }

  @Test
  void deadIdleConnectionIsDropped() {
    DataSource pool = open(poolOf(1));
    Object pid = borrowedPid(pool.builder());
    observer.terminate(pid);
    awaitConnections(0);
    assertThat(borrowedPid(pool.builder())).isNotEqualTo(pid);
  }

  @Test
  void poolRecoversAfterAnOutageInWhichEveryRequestFailed() {
    PostgresServer own = closeAfterTest(PostgresServer.start());
    DataSource pool = open(blankBuilder().url(own.url()).property(MAX_RESOURCES, 2));
    borrowedPid(pool.builder());
    own.stop();
    assertThat(requests(pool)).map(Stages::failure).hasOnlyElementsOfType(SqlException.class);
    own.resume();
    assertThat(requests(pool)).map(Stages::await).containsOnly(1);
  }

  private static List<CompletableFuture<Object>> requests(DataSource pool) {
    var answers = new ArrayList<CompletableFuture<Object>>();
    while (answers.size() < 10) {
      try (Session borrower = pool.getSession()) {
        answers.add(value(borrower, "select 1"));
      }
    }
    return answers;
  }

  private static Object borrowedPid(Session.Builder builder) {
    Session borrower = builder.build().attach();
    Object pid = backendPid(borrower);
    await(borrower.closeOperation());
    return pid;
  }

  private static void awaitConnections(int count) {
    eventually(() -> assertThat(observer.backends("application_name = 'pool'")).hasSize(count));
  }
}
