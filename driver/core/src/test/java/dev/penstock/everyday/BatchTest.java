package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.penstock.api.Database;
import dev.penstock.testkit.Relay;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BatchTest extends Fixture {
  record Span(int from, int to) {}

  record Stored(int n, int arrival) {}

  @Test
  void anElementIsARecordAnArrayOrTheOnlyArgument() {
    String sql = "insert into t select generate_series($1::int, $2::int)";
    assertThat(await(db.batch(sql, List.of(new Span(1, 2), new Span(9, 0), new Object[] {3, 3}))))
        .containsExactly(2L, 0L, 1L);
    assertThat(await(db.batch(INSERT, Arrays.asList(null, 4, 5L, "6")))).containsOnly(1L);
    assertThat(observer.stored()).containsExactly(1, 2, 3, null, 4, 5, 6);
    assertThat(await(db.batch("select unnest($1::int[])", List.of(List.of(1, 2), new int[] {3}))))
        .containsExactly(2L, 1L);
  }

  @Test
  void itCanReturnTheRowsOfAllElements() {
    assertThat(await(db.batch(INSERT + " returning *", List.of(7, 5), Stored.class)))
        .containsExactly(new Stored(7, 1), new Stored(5, 2));
    assertThat(await(db.batch("select generate_series(1, $1::int)", List.of(2, 0, 3), int.class)))
        .containsExactly(1, 2, 1, 2, 3);
  }

  @Test
  void anEmptyBatchYieldsNothing() {
    assertThat(await(db.batch(INSERT, List.of()))).isEmpty();
    assertThat(await(db.batch(INSERT, List.of(), int.class))).isEmpty();
  }

  static Stream<Named<Object>> badElements() {
    return Stream.of(
        named("duplicate", 0),
        named("unsendable", "\uD800"),
        named("too many arguments", new Object[] {-1, -2}));
  }

  @ParameterizedTest
  @MethodSource("badElements")
  void aBadLastElementIsNamedAndNothingIsStored(Object bad) {
    List<Object> elements = new ArrayList<>(IntStream.range(0, 5000).boxed().toList());
    elements.add(bad);
    assertThat(failsCleanly(single.batch(INSERT, elements), "23505", "22000", "07001"))
        .hasMessageContaining("5000");
    pid(single);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aSourceThatThrowsFailsTheFutureAndStoresNothing() {
    Iterable<Integer> source = IntStream.range(0, 9000).mapToObj(n -> n + 0 / (8000 - n))::iterator;
    assertThat(failure(single.batch(INSERT, source))).isInstanceOf(ArithmeticException.class);
    pid(single);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void theCallerMayReuseItsListAtOnce() {
    CompletableFuture<Void> holder = borrow(single);
    var elements = new ArrayList<>(List.of(1, 2));
    var batch = single.batch(INSERT, elements);
    elements.clear();
    holder.complete(null);
    assertThat(await(batch)).hasSize(2);
  }

  @Test
  void itsElementsShareAFewRoundTrips() {
    Relay relay = relay(ofMillis(50));
    Database far = open(builder(relay).maxConnections(1));
    pid(far);
    long before = relay.roundTrips();
    await(far.batch(INSERT, IntStream.range(0, 300).boxed().toList()));
    assertThat(relay.roundTrips() - before).isLessThan(10);
  }

  @Test
  void anElementWithTooFewArgumentsIsNamed() {
    assertThat(failsCleanly(db.batch(INSERT, List.of(1, 2, new Object[] {})), "07001"))
        .hasMessageContaining("element 2");
    assertThat(observer.stored()).isEmpty();
  }
}
