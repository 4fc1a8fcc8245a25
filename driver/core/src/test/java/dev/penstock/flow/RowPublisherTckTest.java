package dev.penstock.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.penstock.testkit.PostgresServer;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Flow;
import java.util.stream.Stream;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.reactivestreams.tck.TestEnvironment;
import org.reactivestreams.tck.flow.FlowPublisherVerification;

/**
 * Runs the Reactive Streams TCK's TestNG methods as JUnit tests. The TCK skips a rule by throwing,
 * which is a failure here, so the optional rules must hold too.
 */
class RowPublisherTckTest {
  private static final long SIGNAL_DEADLINE_MILLIS = 5_000;
  private static final long SILENCE_MILLIS = 100;
  private static final long POLL_MILLIS = 20;
  private static final long RELEASE_MILLIS = 500;

  @AutoClose
  private final DataSource dataSource =
      DataSourceFactory.newFactory("dev.penstock.PenstockDataSourceFactory")
          .builder()
          .url(PostgresServer.shared().url())
          .build();

  private final Queue<Session> sessions = new ConcurrentLinkedQueue<>();

  @TestFactory
  Stream<DynamicTest> rowPublishersFollowTheFlowRules() {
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
      // Rules leave streams without demand, and one cancels a stream of two billion rows.
      sessions.forEach(Session::abort);
      sessions.clear();
    }
  }

  private Session openSession() {
    Session session = dataSource.getSession();
    sessions.add(session);
    return session;
  }

  private final class Verification extends FlowPublisherVerification<Long> {
    Verification(TestEnvironment environment) {
      super(environment, RELEASE_MILLIS);
    }

    @Override
    public Flow.Publisher<Long> createFlowPublisher(long rows) {
      return publisher("select generate_series(1, " + rows + "::int8)");
    }

    @Override
    public Flow.Publisher<Long> createFailedFlowPublisher() {
      return publisher("select 1 / 0");
    }

    private Flow.Publisher<Long> publisher(String sql) {
      return new QueryPublisher(RowPublisherTckTest.this::openSession, sql);
    }
  }
}
