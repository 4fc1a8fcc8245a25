package dev.penstock.faults;

import static dev.penstock.contract.Stages.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import dev.penstock.testkit.ServerOptions;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A server that these tests may stop and crash, seen through pgjdbc. It has the table {@code t} and
 * a gate. While that is closed it holds up the function {@code gate}, the commit of a negative row,
 * and logins to the database {@code gated}.
 */
final class Site {
  static final String INSERT = "insert into t values ($1)";
  static final PostgresServer server =
      PostgresServer.start(
          new ServerOptions()
              .tls(Transport.IDENTITY)
              .hba("host postgres all all trust")
              .settings(Map.of("max_prepared_transactions", "1", "autovacuum", "off")));

  private static final AtomicInteger ROWS = new AtomicInteger();
  private static final String OTHER_BACKENDS =
      """
      select pid from pg_stat_activity
      where backend_type = 'client backend' and pid <> pg_backend_pid()
      union select pid from pg_locks where not granted\
      """;

  static {
    run("create database gated");
    // The notice makes the server send the rows that it has so far.
    run(
        """
        create table t (n int);
        create type mood as enum ('sad', 'glad');
        create type pair as (n int, mood mood);
        create extension hstore;
        create function gate(n int) returns int language plpgsql as $$
          begin raise notice 'waiting'; perform pg_advisory_xact_lock_shared(1); return n; end $$;
        create function gate_commit() returns trigger language plpgsql as $$
          begin perform gate(0); return null; end $$;
        create constraint trigger gate_commit after insert on t initially deferred
          for each row when (new.n < 0) execute function gate_commit()\
        """);
  }

  private Site() {}

  static Database.Builder builder(Transport transport, int port) {
    return Penstock.builder().url(transport.applyTo(server.url(port)));
  }

  static Database.Builder builder(Transport transport) {
    return builder(transport, server.port());
  }

  static Relay relay() {
    return Relay.to(server.host(), server.port(), Duration.ZERO);
  }

  /** A value for {@code t} that no other work uses. */
  static int newRow() {
    return ROWS.incrementAndGet();
  }

  /** A prepared transaction holds the locks, so that they outlast a restart. */
  static void closeGate() {
    run(
        "begin; select pg_advisory_xact_lock(1); alter database gated rename to closed;"
            + " prepare transaction 'gate'");
  }

  static void openGate() {
    if (!run("select 1 from pg_prepared_xacts").isEmpty()) {
      run("rollback prepared 'gate'");
    }
  }

  static void awaitWaitingAtGate(long count) {
    eventually(
        () -> assertThat(run("select pid from pg_locks where not granted")).hasSize((int) count));
  }

  static void killBackends() {
    List<Integer> killed =
        run("select pid, pg_terminate_backend(pid) from (" + OTHER_BACKENDS + ") others");
    eventually(() -> assertThat(run(OTHER_BACKENDS)).doesNotContainAnyElementsOf(killed));
  }

  /**
   * Waits until no backend is left that could still commit, and takes the rows out of the table.
   */
  static List<Integer> takeFinalRows() {
    eventually(() -> assertThat(run(OTHER_BACKENDS)).as("backends left behind").isEmpty());
    return run("delete from t returning n");
  }

  /** Runs SQL and returns the first column of its rows, if it has any. */
  static List<Integer> run(String sql) {
    try (var connection =
            DriverManager.getConnection(
                Transport.PLAIN.applyTo(server.jdbcUrl()), server.user(), server.password());
        var statement = connection.createStatement()) {
      var values = new ArrayList<Integer>();
      if (statement.execute(sql)) {
        for (var rows = statement.getResultSet(); rows.next(); ) {
          values.add(rows.getInt(1));
        }
      }
      return values;
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }
}
