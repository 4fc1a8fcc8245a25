package dev.penstock.contract;

import static dev.penstock.config.PenstockSessionProperty.ACQUIRE_TIMEOUT;
import static dev.penstock.contract.Queries.INSERT;
import static dev.penstock.contract.Queries.row;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.assertSkipped;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.submit;
import static java.time.Duration.ofMillis;
import static jdk.incubator.sql2.AdbaDataSourceProperty.MAX_RESOURCES;
import static jdk.incubator.sql2.AdbaType.INTEGER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.penstock.error.PenstockException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SessionProperty;
import jdk.incubator.sql2.SqlClob;
import org.junit.jupiter.api.Test;

/** Odd uses of the API that must still end in a clear outcome. */
class LooseEndsTest extends Fixture {
  @Test
  void childOfAParentThatIsNeverSubmittedIsSkippedAtClose() {
    var child = submit(session.rowCountOperation(INSERT + " returning n").returning());
    session.close();
    assertSkipped(child);
  }

  @Test
  void batchWithoutParametersFails() {
    assertFails(submit(session.arrayRowCountOperation(INSERT)), "07001");
  }

  @Test
  void lobThatNoLongerFitsItsTypeFailsOnlyItsOperation() throws IOException {
    SqlClob clob = row(session, "select '12'::text").get(SqlClob.class);
    var insert = session.rowCountOperation(INSERT).set("$1", clob, INTEGER);
    clob.getWriter().write("x");
    assertThat(failure(submit(insert))).isInstanceOf(ClassCastException.class);
    assertUsable(session);
  }

  @Test
  void handlerThatBlocksAfterAnAcquireTimeoutStopsNoOtherTimeout() {
    DataSource full =
        open(builder().property(MAX_RESOURCES, 0).sessionProperty(ACQUIRE_TIMEOUT, ofMillis(20)));
    var retried = new CompletableFuture<Throwable>();
    full.getSession(refused -> retried.complete(failure(attach(full.builder().build()))));
    assertThat(await(retried)).hasMessageContaining("ACQUIRE_TIMEOUT");
  }

  @Test
  void unescapedAmpersandDoesNotLeakTheRestOfAPassword() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> blankBuilder().url("postgres://h/db?password=ab&SECRET=cd").build())
        .withMessageContaining("%26")
        .withMessageNotContaining("SECRET");
  }

  @Test
  void parallelGroupServesManyMembersInTheOrderThatTheirStagesComplete() {
    var values = IntStream.range(0, 2_000).mapToObj(i -> new CompletableFuture<Integer>()).toList();
    try (var group = session.operationGroup().parallel().independent()) {
      group.submit();
      var echoes = values.stream().map(value -> value(group, "select $1", value)).toList();
      for (int i = values.size() - 1; i >= 0; i--) {
        values.get(i).complete(i);
        assertThat(await(echoes.get(i))).isEqualTo(i);
      }
    }
  }

  @Test
  void timedStreamWithNoDemandDoesNotHoldItsSession() {
    var stream = session.rowPublisherOperation("select generate_series(1, 10)");
    stream.subscribe(new Probe(1), new CompletableFuture<>()).timeout(ofMillis(1000));
    assertFails(submit(stream), "40003");
    assertUsable(session);
  }

  @Test
  void independentGroupFailsWhenItsTimeRunsOut() {
    CompletableFuture<Object> whole;
    try (var group = session.operationGroup().independent().timeout(ofMillis(50))) {
      whole = submit(group);
      group.operation("select pg_sleep(60)").submit();
    }
    assertFails(whole, "57014");
  }

  @Test
  void independentGroupFailsOnAbort() {
    CompletableFuture<Object> whole;
    try (var group = session.operationGroup().independent()) {
      whole = submit(group);
      holdAtGate(group);
    }
    session.abort();
    assertThat(((PenstockException) assertFails(whole, "08003")).mayHaveRun()).isTrue();
  }

  @Test
  void localActionSeesEarlierStagesCompleteUnderAnExecutor() {
    Executor tardy = CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS);
    Session elsewhere = sessionWith(AdbaSessionProperty.EXECUTOR, tardy);
    var earlier = value(elsewhere, "select 1");
    var local =
        submit(
            elsewhere
                .localOperation()
                .onExecution(() -> List.of(earlier.isDone(), observer.stored())));
    Queries.insert(elsewhere, 1);
    assertThat(await(local)).isEqualTo(List.of(true, List.of()));
  }

  @Test
  void attachesThatGaveUpDoNotCountAsWaiting() {
    DataSource full = open(builder().property(MAX_RESOURCES, 0));
    for (int i = 0; i < 5; i++) {
      full.getSession().abort();
    }
    var last = attach(full.builder().property(ACQUIRE_TIMEOUT, ofMillis(20)).build());
    assertThat(failure(last)).hasMessageContaining(", 1 waiting");
  }

  @Test
  void customPropertyMayHaveNoDefaultAndStaysSecretInAUrl() {
    assertUsable(attached(builder().registerSessionProperty(Custom.TOKEN)));
    String url = server.url() + "?token=SECRET&application_name=shown";
    Session given = attached(blankBuilder().url(url).registerSessionProperty(Custom.TOKEN));
    assertThat(given.getProperties().toString())
        .contains("application_name=shown")
        .doesNotContain("SECRET");
  }

  @Test
  void setUpOperationSettlesWhenItsPropertyThenThrows() {
    var setUp = new CompletableFuture<CompletableFuture<?>>();
    Consumer<OperationGroup<?, ?>> hook =
        group -> {
          setUp.complete(submit(group.operation("select 1")));
          throw new ArithmeticException();
        };
    assertFails(attach(newSessionWith(hook)), "08001");
    assertSkipped(await(setUp));
  }

  private Session newSessionWith(Object hook) {
    return dataSource.builder().property(Custom.HOOK, hook).build();
  }

  private enum Custom implements SessionProperty {
    TOKEN,
    HOOK;

    @Override
    public Class<?> range() {
      return this == TOKEN ? String.class : Consumer.class;
    }

    @Override
    public Object defaultValue() {
      return null;
    }

    @Override
    public boolean isSensitive() {
      return true;
    }

    @Override
    @SuppressWarnings("unchecked")
    public boolean configureOperation(OperationGroup<?, ?> group, Object value) {
      if (this == HOOK) {
        ((Consumer<OperationGroup<?, ?>>) value).accept(group);
      }
      return SessionProperty.super.configureOperation(group, value);
    }
  }
}
