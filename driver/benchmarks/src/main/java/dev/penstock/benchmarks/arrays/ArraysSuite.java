package dev.penstock.benchmarks.arrays;

import dev.penstock.benchmarks.Case;
import dev.penstock.benchmarks.Entry;
import dev.penstock.benchmarks.Server;
import dev.penstock.benchmarks.Size;
import dev.penstock.benchmarks.Stage;
import dev.penstock.benchmarks.Suite;
import dev.penstock.benchmarks.client.Contenders;
import dev.penstock.testkit.ServerOptions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Arrays in text against binary, where CPU is scarce and where bandwidth is. */
public final class ArraysSuite implements Suite {
  private static final long SLOW_LINK_BITS_PER_SECOND = 3_000_000;

  @Override
  public String name() {
    return "arrays";
  }

  @Override
  public List<Case> cases(Size size) {
    var cases = new ArrayList<Case>();
    for (Value value : Value.ALL) {
      cases.add(read(value, "loopback", tableRows(value, size)));
    }
    for (Value value : Value.ALL) {
      // About a tenth of a second's worth. The link sets the pace, so a few turns are enough.
      int rows = size == Size.TINY ? 1 : value.isLong() ? 30 : 500;
      cases.add(
          read(value, "3mbit", rows)
              .throttled(SLOW_LINK_BITS_PER_SECOND)
              .turns(size.pick(1, 3, 5, 11)));
    }
    return cases;
  }

  @Override
  public void setUp(Stage stage) throws SQLException {
    Server server = stage.server(new ServerOptions());
    for (Value value : Value.ALL) {
      server.execute(
          "create table %s as select %s as value from generate_series(1, %d)"
              .formatted(value.table(), value.literal(), tableRows(value, stage.size())));
    }
    server.execute("vacuum freeze analyze");
  }

  private static int tableRows(Value value, Size size) {
    return size == Size.TINY ? 1000 : value.isLong() ? 5000 : 50_000;
  }

  private static Case read(Value value, String link, int rows) {
    var entries = new ArrayList<Entry>();
    for (boolean binary : List.of(false, true)) {
      String format = binary ? "-binary" : "-text";
      entries.add(
          Contenders.PENSTOCK
              .named("penstock" + format)
              .inJvm((address, setting) -> ArrayReader.penstock(address, value, rows, binary)));
      entries.add(
          Contenders.PGJDBC
              .named("pgjdbc" + format)
              .inJvm((address, setting) -> ArrayReader.pgjdbc(address, value, rows, binary)));
    }
    return new Case(value.name() + "-" + link, "rows", entries)
        .factor("value", value.name())
        .factor("link", link)
        .countingWireBytes();
  }
}
