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

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import jdk.incubator.sql2.DataSource;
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
}
