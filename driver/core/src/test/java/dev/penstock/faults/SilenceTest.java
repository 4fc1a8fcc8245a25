package dev.penstock.faults;

import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Limits that must hold on a silent link even with no {@code network_timeout}. */
class SilenceTest extends Fixture {
  private static final Duration LIMIT = Duration.ofMillis(200);

  /** The cases take seconds each, so they run side by side. */
  @Test
  void everyWaitEnds() {
    Relay relay = Site.relay();
    String url = Transport.PLAIN.applyTo(Site.server.url(relay.port())) + "&connect_timeout=2";
    List<Function<Database, CompletableFuture<?>>> calls =
        List.of(
            db -> timed(db).count(),
            db -> db.atomically(timed(db)),
            db -> db.session(session -> timed(session).count()),
            db -> db.transaction(tx -> timed(tx).count()),
            db -> db.transaction(tx -> tx.transaction(inner -> timed(inner).count())));
    List<Database> connected =
        calls.stream().map(call -> open(Penstock.builder().url(url))).toList();
    Database unconnected = open(Penstock.builder().url(url));
    connected.forEach(db -> await(db.sql("select 1").count()));
    // A plain transaction leaves its connection ready, with no reset for the silence to hold up.
    connected.forEach(db -> await(db.transaction(tx -> tx.sql("select 1").count())));
    closeAfterTest(relay).silence(true);

    var timedOut = new ArrayList<CompletableFuture<?>>();
    for (int i = 0; i < calls.size(); i++) {
      timedOut.add(calls.get(i).apply(connected.get(i)));
    }
    // Attempts to connect that overlap must not keep each other's statements waiting.
    var early = unconnected.sql("select 1").count();
    assertAll(timedOut.stream().map(each -> () -> assertFails(each, "40003", "08007", "57014")));
    var late = unconnected.sql("select 1").count();

    assertRefused(early, "08001");
    assertRefused(late, "08001");
  }

  private static Query timed(SqlClient client) {
    return client.sql("select 1").timeout(LIMIT);
  }
}
