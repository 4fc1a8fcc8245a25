package dev.penstock.r2dbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.r2dbc.spi.Result;
import io.r2dbc.spi.Statement;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.reactivestreams.Publisher;
import org.reactivestreams.tck.PublisherVerification;
import org.reactivestreams.tck.TestEnvironment;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The required rules of the Reactive Streams TCK. It skips one by throwing, which fails here. */
class PublisherRulesTest extends Fixture {
  @TestFactory
  Stream<DynamicTest> results() {
    return rules(
        count ->
            Flux.range(0, (int) Math.min(count, 100))
                .reduce(connection.createBatch(), (batch, n) -> batch.add("select 1"))
                .block()
                .execute(),
        sql("select 1 / 0").execute());
  }

  @TestFactory
  Stream<DynamicTest> rows() {
    return rulesOfAResult(result -> result.map(row -> row.get(0)));
  }

  @TestFactory
  Stream<DynamicTest> segments() {
    return rulesOfAResult(
        result -> result.filter(Result.RowSegment.class::isInstance).flatMap(Mono::just));
  }

  /** They are paged, since some rules abandon billions of rows. */
  private Stream<DynamicTest> rulesOfAResult(Function<Result, Publisher<?>> reading) {
    await(connection.beginTransaction());
    Statement series = sql("select generate_series(1, $1)").fetchSize(7);
    Result consumed = await(series.bind(0, 1).execute());
    all(consumed.getRowsUpdated());
    return rules(
        count -> reading.apply(await(series.bind(0, count).execute())), reading.apply(consumed));
  }

  private static Stream<DynamicTest> rules(LongFunction<Publisher<?>> maker, Publisher<?> failing) {
    List<Method> required =
        Stream.of(PublisherVerification.class.getMethods())
            .filter(method -> method.getName().startsWith("required_"))
            .toList();
    assertThat(required).hasSize(22);
    return required.stream()
        .map(rule -> dynamicTest(rule.getName(), () -> verify(rule, maker, failing)));
  }

  @SuppressWarnings("unchecked")
  private static void verify(Method rule, LongFunction<Publisher<?>> maker, Publisher<?> failing)
      throws ReflectiveOperationException {
    var environment = new TestEnvironment(10_000, 20, 20);
    rule.invoke(
        new PublisherVerification<Object>(environment, 300) {
          @Override
          public Publisher<Object> createPublisher(long count) {
            return (Publisher<Object>) maker.apply(count);
          }

          @Override
          public Publisher<Object> createFailedPublisher() {
            return (Publisher<Object>) failing;
          }
        });
    environment.verifyNoAsyncErrorsNoDelay();
  }
}
