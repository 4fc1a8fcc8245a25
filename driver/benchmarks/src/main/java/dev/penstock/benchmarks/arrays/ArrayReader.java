package dev.penstock.benchmarks.arrays;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.benchmarks.Meter;
import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.client.Address;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;

/** Reads the same rows again and again, each driver into the arrays that cost it least. */
final class ArrayReader implements Runner {
  private final Callable<List<?>> read;
  private final AutoCloseable connection;
  private final Object right;
  private final int rows;
  private List<?> found = List.of();

  private ArrayReader(Callable<List<?>> read, AutoCloseable connection, Object right, int rows) {
    this.read = read;
    this.connection = connection;
    this.right = right;
    this.rows = rows;
  }

  static Runner penstock(Address address, Value value, int rows, boolean binary) {
    Database database =
        Penstock.builder().url(url(address, value, binary)).maxConnections(1).build();
    String sql = select(value, rows);
    return new ArrayReader(
        () -> database.sql(sql).list(value.array().getClass()).join(),
        database,
        value.array(),
        rows);
  }

  static Runner pgjdbc(Address address, Value value, int rows, boolean binary) throws SQLException {
    Connection connection =
        DriverManager.getConnection(url(address, value, binary) + "&prepareThreshold=1");
    PreparedStatement select = connection.prepareStatement(select(value, rows));
    return new ArrayReader(() -> arrays(select), connection, value.boxed(), rows);
  }

  @Override
  public Sample turn(Duration length) throws Exception {
    return Meter.repeat(length, 1, this::checkedRead);
  }

  @Override
  public void close() throws Exception {
    connection.close();
  }

  private Sample checkedRead() throws Exception {
    Sample sample =
        Meter.measure(
            () -> {
              found = read.call();
              return found.size();
            });
    long rightRows = found.stream().filter(array -> Objects.deepEquals(array, right)).count();
    found = List.of();
    if (sample.units() != rows || rightRows != rows) {
      throw Problem.wrong(
          "%d rows instead of %d, of which %d are right"
              .formatted(sample.units(), rows, rightRows));
    }
    return sample;
  }

  private static List<?> arrays(PreparedStatement select) throws SQLException {
    var arrays = new ArrayList<Object>();
    try (ResultSet rows = select.executeQuery()) {
      while (rows.next()) {
        arrays.add(rows.getArray(1).getArray());
      }
    }
    return arrays;
  }

  /** Both drivers take the study's own options. */
  private static String url(Address address, Value value, boolean binary) {
    return "%s?user=%s&binaryTransfer%s=%d"
        .formatted(address.jdbcUrl(), address.user(), binary ? "Enable" : "Disable", value.oid());
  }

  private static String select(Value value, int rows) {
    return "select value from " + value.table() + " limit " + rows;
  }
}
