package dev.penstock.benchmarks.client;

import dev.penstock.benchmarks.Case;
import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.Server;
import java.lang.reflect.RecordComponent;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables that a {@link Client} works on, and the harness's checks of what it stores there. */
public final class Tables {
  private @Nullable Server server;

  /** Creates them all, empty, since a client prepares all its statements when it connects. */
  public void createOn(Server chosen) throws SQLException {
    server = chosen;
    chosen.execute("create table stored (value int4)");
    chosen.execute("create table " + Sql.RECORDS + " (" + Table.MIXED.columns + ")");
    for (Table table : Table.values()) {
      chosen.execute("create table " + table + " (" + table.columns + ")");
    }
  }

  public void fill(Table table, int rows) throws SQLException {
    List<Record> records = table.records(rows).toList();
    RecordComponent[] components = records.get(0).getClass().getRecordComponents();
    String sql = "insert into " + table + " values (?" + ", ?".repeat(components.length - 1) + ")";
    try (PreparedStatement insert = server().connection().prepareStatement(sql)) {
      for (Record row : records) {
        for (int i = 0; i < components.length; i++) {
          insert.setObject(i + 1, components[i].getAccessor().invoke(row));
        }
        insert.addBatch();
      }
      insert.executeBatch();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    // Otherwise the first reader would pay for marking the rows as committed.
    server().execute("vacuum freeze analyze " + table);
  }

  /** A case in which each driver carries a load, and whatever it stores is checked. */
  public Case newCase(String name, Load load, Driver... drivers) {
    Workload workload = load.workload();
    var row =
        new Case(
            name, workload.unit, Stream.of(drivers).map(driver -> driver.enter(load)).toList());
    if (workload == Workload.STORE || workload.valuesStored(load.size()) > 0) {
      row.checkedBy(turn -> verify(load, turn))
          .resetBy(() -> server().execute("truncate stored, " + Sql.RECORDS));
    }
    return row;
  }

  private void verify(Load load, Sample turn) throws SQLException, Problem {
    long requests = turn.units() / load.size();
    if (load.workload() == Workload.STORE) {
      verifyRecords(load.size(), requests);
    } else {
      verifyValues(requests * load.workload().valuesStored(load.size()));
    }
  }

  /** Checks that {@link Table#toStore}'s records were committed that many times, value by value. */
  private void verifyRecords(int rows, long times) throws SQLException, Problem {
    try (PreparedStatement select =
        server().connection().prepareStatement("table " + Sql.RECORDS)) {
      List<Record> found = JdbcRecords.read(select, Table.MIXED);
      if (found.size() != rows * times
          || Table.checksum(found.stream())
              != times * Table.checksum(Table.toStore(rows).stream())) {
        throw Problem.wrong(
            "the %d records stored differ from the %d sent".formatted(found.size(), rows * times));
      }
    }
  }

  /** Checks that exactly the values from 0 up to {@code sent} were committed, each once. */
  private void verifyValues(long sent) throws SQLException, Problem {
    long rows = server().number("select count(*) from stored");
    long values =
        server()
            .number(
                "select count(distinct value) from stored where value >= 0 and value < " + sent);
    if (rows != sent || values != sent) {
      throw Problem.wrong(
          "%d rows stored, with %d of the %d values sent".formatted(rows, values, sent));
    }
  }

  private Server server() {
    return Objects.requireNonNull(server, "The tables have not been created");
  }
}
