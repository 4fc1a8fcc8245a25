package dev.penstock.sampler;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * What a file of SQL writes. A function may write for only some arguments, so the steps that did
 * not with the first row are tried with the others.
 *
 * @param steps the names of those that a read-only transaction refused
 * @param rowsTried with how many rows of arguments the other steps ran
 * @param rows how many rows there are
 */
public record Writes(List<String> steps, int rowsTried, int rows) {
  static final String READ_ONLY_TRANSACTION = "25006";

  static Writes find(
      Connection connection, List<TypedStep> steps, List<ArgumentFile.Line> lines, Duration limit)
      throws SQLException {
    long deadline = System.nanoTime() + limit.toNanos();
    var reading = new ArrayList<TypedStep>(steps);
    reading.removeIf(TypedStep::writes);
    // In a sorted file, the rows that the time allows would all be alike.
    var untried = new ArrayList<ArgumentFile.Line>(lines.subList(1, lines.size()));
    Collections.shuffle(untried, new Random(0));
    Set<TypedStep> found = new HashSet<>();
    connection.setAutoCommit(false);
    int tried = 1;
    for (ArgumentFile.Line line : untried) {
      if (!reading.isEmpty() && System.nanoTime() - deadline >= 0) {
        break;
      }
      for (TypedStep step : reading) {
        if (takesArguments(step) && isRefused(connection, step, line)) {
          found.add(step);
        }
      }
      reading.removeAll(found);
      tried++;
    }
    List<String> names =
        steps.stream()
            .filter(step -> step.writes() || found.contains(step))
            .map(TypedStep::name)
            .toList();
    return new Writes(names, tried, lines.size());
  }

  private static boolean takesArguments(TypedStep step) {
    return step.statements().stream().anyMatch(statement -> !statement.parameters().isEmpty());
  }

  /** Any other failure is the load's to count. */
  private static boolean isRefused(Connection connection, TypedStep step, ArgumentFile.Line line)
      throws SQLException {
    try (Statement readOnly = connection.createStatement()) {
      readOnly.execute("set transaction read only");
    }
    try {
      for (TypedStatement statement : step.statements()) {
        PgjdbcDriver.run(connection, statement, line);
      }
      return false;
    } catch (SQLException e) {
      return READ_ONLY_TRANSACTION.equals(e.getSQLState());
    } finally {
      connection.rollback();
    }
  }

  /** Whether every row was tried. */
  public boolean isComplete() {
    return rowsTried == rows;
  }
}
