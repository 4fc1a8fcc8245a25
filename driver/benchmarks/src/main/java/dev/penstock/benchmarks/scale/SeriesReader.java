package dev.penstock.benchmarks.scale;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.benchmarks.Meter;
import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.client.Address;
import java.time.Duration;
import java.util.Iterator;
import java.util.stream.Stream;

/** Reads numbered rows as records, into a list or as a stream. */
final class SeriesReader implements Runner {
  /** In FROM, the server would store the whole series first, and spill a long one to disk. */
  private static final String SERIES =
      "select n as id, n::text as name from (select generate_series(1, $1::int4) as n) series";

  private final Database database;
  private final int rows;
  private final boolean streamed;

  SeriesReader(Address address, int rows, boolean streamed) {
    database =
        Penstock.builder().url(address.jdbcUrl()).user(address.user()).maxConnections(1).build();
    this.rows = rows;
    this.streamed = streamed;
  }

  @Override
  public Sample turn(Duration length) throws Exception {
    return Meter.repeat(length, 1, () -> Meter.measure(this::read));
  }

  @Override
  public void close() {
    database.close();
  }

  /** A stream keeps nothing to check later, so both ways check on the clock. */
  private long read() throws Problem {
    Query query = database.sql(SERIES, rows);
    int seen = 0;
    try (Stream<Item> items =
        streamed ? query.stream(Item.class) : query.list(Item.class).join().stream()) {
      for (Iterator<Item> each = items.iterator(); each.hasNext(); ) {
        Item item = each.next();
        if (item.id() != ++seen || Integer.parseInt(item.name()) != seen) {
          throw Problem.wrong("row " + seen + " is " + item);
        }
      }
    }
    if (seen != rows) {
      throw Problem.wrong(seen + " rows instead of " + rows);
    }
    return seen;
  }

  record Item(int id, String name) {}
}
