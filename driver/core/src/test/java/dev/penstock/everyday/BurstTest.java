package dev.penstock.everyday;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.contract.Stages;
import dev.penstock.testkit.Relay;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A default pool still pipelines, whoever its statements are for. */
class BurstTest extends Fixture {
  private static final int BURST = 500;

  @ParameterizedTest
  @CsvSource({
    "select n from item where id = $1, false",
    "select n from item where id = $1, true",
    "insert into log (n) values ($1) returning n, false"
  })
  void fiveHundredStatementsTakeTwoRoundTripsAtMost(String sql, boolean asTenants) {
    observer.run(
        """
        create table item (id int primary key, n int);
        insert into item select n, n from generate_series(0, 499) n;
        create table log (id serial primary key, n int)
        """);
    Relay relay = relay(ofMillis(50));
    Database pool = open(builder(relay));
    IntFunction<CompletableFuture<Integer>> statement =
        n -> (asTenants ? pool.with("app.tenant", n) : pool).sql(sql, n).one(int.class);
    // Bursts warm the pool up: they open its connections, and show that the text is quick.
    var trips = new ArrayList<Integer>();
    while (trips.size() < 10 && trips.stream().noneMatch(count -> count <= 2)) {
      trips.add(roundTripsOf(statement, pool, relay));
    }
    assertThat(trips).as("round trips of each burst").last().matches(count -> count <= 2);
  }

  /** The round trips of a burst, for each of the connections, which take theirs side by side. */
  private static int roundTripsOf(
      IntFunction<CompletableFuture<Integer>> statement, Database pool, Relay relay) {
    long before = relay.roundTrips();
    var answers = IntStream.range(0, BURST).mapToObj(statement).toList();
    assertThat(answers).map(Stages::await).isEqualTo(IntStream.range(0, BURST).boxed().toList());
    return (int) Math.ceil((double) (relay.roundTrips() - before) / pool.stats().max());
  }
}
