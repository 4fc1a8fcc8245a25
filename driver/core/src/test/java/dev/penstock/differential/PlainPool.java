package dev.penstock.differential;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.penstock.differential.Step.Way;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.PGConnection;

/**
 * The reference, on pgjdbc: first come, first served, with one caller on a connection at a time.
 * Each gets a new connection, so nothing can be left on it.
 */
final class PlainPool implements Contender {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\d)");

  private interface Work {
    String run(Connection connection) throws SQLException;
  }

  private final String url;
  private final ExecutorService places;
  private final ScheduledExecutorService timers = Executors.newSingleThreadScheduledExecutor();

  PlainPool(String url, int size) {
    this.url = url;
    places = Executors.newFixedThreadPool(size);
  }

  @Override
  public CompletableFuture<String> start(Step step) {
    return borrow(
        connection -> {
          try {
            return run(connection, step);
          } catch (SQLException e) {
            boolean wasCancelled = step.way() == Way.CANCELLED && e.getSQLState().equals("57014");
            return wasCancelled ? CANCELLED : e.getSQLState();
          }
        });
  }

  private String run(Connection connection, Step step) throws SQLException {
    if (step.way() == Way.AS_TENANT) {
      execute(connection, "set app.tenant = " + step.tenant());
    }
    connection.setAutoCommit(step.way() != Way.IN_TRANSACTION);
    Future<?> canceller = CompletableFuture.completedFuture(null);
    try (PreparedStatement statement = prepare(connection, step)) {
      if (step.millis() > 0) {
        canceller =
            timers.scheduleWithFixedDelay(
                () -> cancel(connection), step.millis(), 20, MILLISECONDS);
      }
      var rows = statement.executeQuery();
      rows.next();
      String value = rows.getString(1);
      connection.setAutoCommit(true);
      return value;
    } finally {
      canceller.cancel(false);
    }
  }

  private static PreparedStatement prepare(Connection connection, Step step) throws SQLException {
    Matcher placeholders = PLACEHOLDER.matcher(step.sql());
    PreparedStatement statement = connection.prepareStatement(placeholders.replaceAll("?"));
    placeholders.reset();
    for (int index = 1; placeholders.find(); index++) {
      statement.setObject(index, step.arguments().get(Integer.parseInt(placeholders.group(1)) - 1));
    }
    return statement;
  }

  private static void cancel(Connection connection) {
    try {
      connection.unwrap(PGConnection.class).cancelQuery();
    } catch (SQLException closed) {
      // The statement has ended.
    }
  }

  @Override
  public CompletableFuture<?> hold(
      String sql, CompletableFuture<Void> begun, CompletableFuture<Boolean> commits) {
    return borrow(
        connection -> {
          execute(connection, "begin; " + sql);
          begun.complete(null);
          execute(connection, commits.join() ? "commit" : "rollback");
          return "";
        });
  }

  private CompletableFuture<String> borrow(Work work) {
    return CompletableFuture.supplyAsync(
        () -> {
          try (Connection connection = DriverManager.getConnection(url)) {
            return work.run(connection);
          } catch (SQLException e) {
            throw new CompletionException(e);
          }
        },
        places);
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (var statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() {
    places.shutdownNow();
    timers.shutdownNow();
  }
}
