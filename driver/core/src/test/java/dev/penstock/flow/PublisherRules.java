package dev.penstock.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.reactivestreams.tck.TestEnvironment;
import org.reactivestreams.tck.flow.FlowPublisherVerification;

/**
 * Runs the Reactive Streams TCK's TestNG methods as JUnit tests. The TCK skips a rule by throwing,
 * which is a failure here, so the optional rules must hold too.
 *
 * @param publisherOf publishes the result of a query
 * @param afterEach ends the streams that a rule leaves without demand
 */
public record PublisherRules<T>(
    Function<String, Flow.Publisher<T>> publisherOf, Runnable afterEach) {
  private static final long SIGNAL_DEADLINE_MILLIS = 5_000;
  private static final long SILENCE_MILLIS = 100;
  private static final long POLL_MILLIS = 20;
  private static final long RELEASE_MILLIS = 500;

  /** A test for each rule. */
  public Stream<DynamicTest> tests() {
    // The TCK's "untested" methods are placeholders that do nothing but skip.
    List<Method> rules =
        Arrays.stream(Verification.class.getMethods())
            .filter(method -> method.isAnnotationPresent(org.testng.annotations.Test.class))
            .filter(method -> !method.getName().startsWith("untested_"))
            .sorted(Comparator.comparing(Method::getName))
            .toList();
    assertThat(rules).filteredOn(rule -> rule.getName().startsWith("required_")).hasSize(22);
    return rules.stream().map(rule -> dynamicTest(rule.getName(), () -> verify(rule)));
  }

  private void verify(Method rule) throws Throwable {
    var environment = new TestEnvironment(SIGNAL_DEADLINE_MILLIS, SILENCE_MILLIS, POLL_MILLIS);
    try {
      rule.invoke(new Verification(environment));
      environment.verifyNoAsyncErrorsNoDelay();
    } catch (InvocationTargetException failure) {
      throw new AssertionError(rule.getName(), failure.getCause());
    } finally {
      afterEach.run();
    }
  }

  private final class Verification extends FlowPublisherVerification<T> {
    Verification(TestEnvironment environment) {
      super(environment, RELEASE_MILLIS);
    }

    @Override
    public Flow.Publisher<T> createFlowPublisher(long rows) {
      return publisherOf.apply("select generate_series(1, " + rows + "::int8)");
    }

    @Override
    public Flow.Publisher<T> createFailedFlowPublisher() {
      return publisherOf.apply("select 1 / 0");
    }
  }
}
