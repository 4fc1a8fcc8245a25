package dev.penstock.contract;

import static dev.penstock.contract.Stages.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A pgjdbc connection that sees the tests' database independently of the driver under test. It also
 * keeps the gate: an advisory lock that holds a statement on the server for as long as a test
 * likes.
 */
public final class Observer {
  public static final String DATABASE = "contract";
  public static final String WAIT_AT_GATE = "select pg_advisory_xact_lock(1)";
  public static final Observer SHARED = new Observer(PostgresServer.shared());

  private final Connection connection;

  /** Creates the database. */
  private Observer(PostgresServer server) {
    String url = "jdbc:postgresql://%s:%d/%s".formatted(server.host(), server.port(), DATABASE);
    try (var admin =
            DriverManager.getConnection(server.jdbcUrl(), server.user(), server.password());
        var statement = admin.createStatement()) {
      statement.execute("create database " + DATABASE);
      connection = DriverManager.getConnection(url, server.user(), server.password());
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Runs SQL and returns the first column of its rows, if it has any. */
  public List<Object> run(String sql) {
    try (var statement = connection.createStatement()) {
      var values = new ArrayList<>();
      if (statement.execute(sql)) {
        for (var rows = statement.getResultSet(); rows.next(); ) {
          values.add(rows.getObject(1));
        }
      }
      return values;
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }

  /** Returns the committed values of the fixture's table, in the order of their insertion. */
  public List<Object> stored() {
    return run("select n from t order by arrival");
  }

  /** Returns the process ids of the other connections that meet a condition. */
  public List<Object> backends(String condition) {
    return run(
        """
        select pid from pg_stat_activity
        where datname = current_database() and backend_type = 'client backend'
          and pid <> pg_backend_pid() and
        """
            + condition);
  }

  public boolean serverIsAtLeast(int majorVersion) {
    return (int) run("select current_setting('server_version_num')::int / 10000").get(0)
        >= majorVersion;
  }

  public void terminate(Object pid) {
    run("select pg_terminate_backend(" + pid + ")");
  }

  public void closeGate() {
    run("select pg_advisory_lock(1)");
  }

  public void openGate() {
    run("select pg_advisory_unlock_all()");
  }

  public void awaitWaitingAtGate(int statements) {
    eventually(() -> assertThat(backends("wait_event = 'advisory'")).hasSize(statements));
  }

  /** Ends every other connection and leaves nothing but the empty table {@code t}. */
  public void reset() {
    eventually(
        () -> {
          List<Object> others = backends("true");
          others.forEach(this::terminate);
          assertThat(others).isEmpty();
        });
    openGate();
    run("drop schema public cascade; create schema public");
    run("create table t (n int unique, arrival serial)");
  }
}
