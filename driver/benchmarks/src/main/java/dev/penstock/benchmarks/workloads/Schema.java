package dev.penstock.benchmarks.workloads;

import dev.penstock.benchmarks.Problem;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;

/** The suite's tables, through a connection that is no contender's. */
final class Schema {
  /** Each hash is seeded with the id, so that values in the wrong row are noticed. */
  private static final String TOTALS =
      """
      select count(*),
        coalesce(sum(hashtextextended(name, id) # timestamp_hash_extended(created, id)), 0)
      from\s""";

  private final Connection connection;

  /** Creates the tables, with that many rows for the reads and for COPY to send. */
  Schema(Connection connection, int rowsToRead, int rowsToCopy) throws SQLException {
    this.connection = connection;
    execute("create table mixed as " + Mixed.SERIES.formatted(rowsToRead));
    execute("create table originals as " + Item.SERIES.formatted(rowsToCopy));
    execute("create table " + Item.TABLE + " (like originals)");
    execute("create table points (doc jsonb)");
    fillPoints(rowsToRead);
    // Otherwise the first reader would pay for marking the rows as committed.
    execute("vacuum freeze analyze mixed, originals, points");
  }

  /** Checks that the first {@code rows} items were committed, all equally often, and no others. */
  void verifyItems(int rows, long sent) throws SQLException, Problem {
    Totals once = totals("originals where id <= " + rows);
    Totals found = totals(Item.TABLE);
    BigDecimal rightChecksum = once.checksum.multiply(BigDecimal.valueOf(sent / rows));
    if (found.rows != sent || found.checksum.compareTo(rightChecksum) != 0) {
      throw Problem.wrong("the %d rows stored differ from the %d sent".formatted(found.rows, sent));
    }
  }

  void clearItems() throws SQLException {
    execute("truncate " + Item.TABLE);
  }

  private void fillPoints(int rows) throws SQLException {
    List<Point> points = IntStream.rangeClosed(1, rows).mapToObj(Point::numbered).toList();
    String sql =
        "insert into points select to_jsonb(p) from unnest(?::float8[], ?::float8[]) p(x, y)";
    try (PreparedStatement insert = connection.prepareStatement(sql)) {
      insert.setObject(1, points.stream().mapToDouble(Point::x).toArray());
      insert.setObject(2, points.stream().mapToDouble(Point::y).toArray());
      insert.executeUpdate();
    }
  }

  private Totals totals(String source) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(TOTALS + source)) {
      row.next();
      return new Totals(row.getLong(1), row.getBigDecimal(2));
    }
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private record Totals(long rows, BigDecimal checksum) {}
}
