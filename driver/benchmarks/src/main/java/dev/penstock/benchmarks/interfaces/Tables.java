package dev.penstock.benchmarks.interfaces;

import dev.penstock.benchmarks.interfaces.Trial.Work;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The study's two tables, each with an integer key and nine text columns. */
final class Tables {
  /** Of every hundred rows, four hold a value that a careless client would print wrongly. */
  private static final String LAST_COLUMN =
      """
      case id % 100
        when 1 then null
        when 2 then ''
        when 3 then E'a\\tb\\\\N\\n\\r\\b\\f\\x0b"'''
        when 4 then U&'\\00e9\\6f22\\+01f600'
        else""";

  /** Another host is not ours alone, so the tables go where they can clash with nothing. */
  private final String schema = "penstock_" + UUID.randomUUID().toString().substring(0, 8);

  /** Makes the tables that these trials need. Closing the result drops them. */
  AutoCloseable create(Connection connection, List<Trial> trials) throws SQLException {
    var tables = new HashSet<String>();
    connection.setAutoCommit(false);
    execute(connection, "create schema " + schema);
    for (Trial trial : trials) {
      if (tables.add(table(trial))) {
        fill(connection, trial);
      }
    }
    connection.setAutoCommit(true);
    // Otherwise the first reader would pay for marking the rows as committed.
    execute(connection, "vacuum freeze analyze " + String.join(", ", tables));
    return () -> execute(connection, "drop schema " + schema + " cascade");
  }

  /** What a client runs. */
  String query(Trial trial) {
    return allRows(trial) + (trial.work() == Work.LOOKUPS ? " where id = $1" : "");
  }

  /** The rows that a client must come up with. They were stored in the order of their keys. */
  String allRows(Trial trial) {
    return "select * from " + table(trial);
  }

  private void fill(Connection connection, Trial trial) throws SQLException {
    boolean large = trial.work() == Work.LARGE;
    String firstColumns =
        IntStream.rangeClosed(1, 8)
            .mapToObj(column -> value(column, large) + " as c" + column)
            .collect(Collectors.joining(", "));
    // In a select list, generate_series is not gathered in a file first.
    execute(
        connection,
        """
        create unlogged table %s as select id, %s, %s %s end as c9
        from (select generate_series(1, %s) as id) as keys\
        """
            .formatted(table(trial), firstColumns, LAST_COLUMN, value(9, large), trial.count()));
    if (!large) {
      execute(connection, "alter table " + table(trial) + " add primary key (id)");
    }
  }

  /** Each size has its own, since after a scan that stops early the next may start midway. */
  private String table(Trial trial) {
    return schema + (trial.work() == Work.LARGE ? ".large_" : ".small_") + trial.count();
  }

  private static String value(int column, boolean large) {
    String label = "'c" + column + "-' || id::text";
    return large ? label : "rpad(" + label + ", 99, 'abcdefghij')";
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
