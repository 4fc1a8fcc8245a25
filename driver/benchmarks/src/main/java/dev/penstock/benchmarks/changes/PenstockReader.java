package dev.penstock.benchmarks.changes;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.benchmarks.Meter;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.changes.Change;
import dev.penstock.changes.ChangeFeed;
import dev.penstock.changes.ChangeHandler;
import dev.penstock.changes.ChangeStream;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Maps each insert to a record. It is clocked from before it connects. */
final class PenstockReader implements Runner {
  record Order(
      long id, int customer, String item, BigDecimal price, boolean paid, Instant placed) {}

  private final Address address;
  private final Backlog backlog;
  private final Database database;

  PenstockReader(Address address, Backlog backlog) {
    this.address = address;
    this.backlog = backlog;
    database = Penstock.connect(address.jdbcUrl() + "?user=" + address.user());
  }

  @Override
  public Sample turn(Duration length) throws Exception {
    backlog.copySlot(address);
    ChangeFeed feed = ChangeFeed.of(database, Backlog.TURN_SLOT, backlog.name());
    Backlog.Tally tally = backlog.new Tally();
    ChangeHandler handler =
        transaction -> {
          for (Change change : transaction) {
            Order order = ((Change.Insert) change).row().as(Order.class);
            tally.add(order.id(), order.customer());
          }
        };
    List<ChangeStream> opened = new ArrayList<>();
    try {
      return Meter.measure(
          () -> {
            opened.add(feed.follow(handler));
            return (Long) CompletableFuture.anyOf(tally.done, opened.get(0).ended()).get();
          });
    } finally {
      opened.forEach(ChangeStream::close);
    }
  }

  @Override
  public void close() {
    database.close();
  }
}
