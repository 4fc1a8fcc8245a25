package dev.penstock.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.fake.FakeNetwork;
import dev.penstock.internal.fake.FakeServer;
import dev.penstock.internal.protocol.Request.Form;
import dev.penstock.internal.protocol.Request.Scope;
import dev.penstock.internal.sql.Sql;
import dev.penstock.internal.wire.WireBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where Sync goes, and whom each reply settles. */
class PipelineTest {
  private static final String SLICE = DriverStatement.SET_SLICE.sql;

  private final WireBuffer out = new WireBuffer();
  private final Pipeline pipeline = new FakeNetwork().pipeline(out);
  private final FakeServer server = new FakeServer();
  private final List<String> outcomes = new ArrayList<>();

  private record Sent(Sql scanned, Scope scope, Form form, List<String> outcomes)
      implements Request {
    @Override
    public void onSuccess() {
      outcomes.add(sql() + ": done");
    }

    @Override
    public void onFailure(RuntimeException failure) {
      String outcome =
          Failures.mayHaveRun(failure) ? "unknown" : ((PenstockException) failure).getSqlState();
      outcomes.add(sql() + ": " + outcome);
    }

    @Override
    public void onDropped(PenstockException cause) {
      outcomes.add(sql() + ": dropped");
    }
  }

  /** A connection's first request also checks how the server prints floats. */
  @BeforeEach
  void useOnce() {
    send(Scope.ALONE, "select 0");
    exchange();
    server.ran.clear();
    outcomes.clear();
  }

  private void send(Scope scope, String... texts) {
    for (String sql : texts) {
      assertThat(pipeline.isReady()).as("ready for %s", sql).isTrue();
      pipeline.send(new Sent(Sql.of(sql), scope, Form.STATEMENT, outcomes));
    }
  }

  private void exchange() {
    do {
      pipeline.resumeWriting();
      pipeline.finishWriting();
    } while (server.exchange(out, pipeline));
  }

  @Test
  void statementsThatStandAloneHaveASyncEachAndFailAlone() {
    server.fail("select 2", "22012");

    send(Scope.ALONE, "select 1", "select 2", "select 3");
    assertThat(outcomes).isEmpty();
    exchange();

    assertThat(server.ran)
        .containsExactly("select 1", "Sync", "select 2 fails", "Sync", "select 3", "Sync");
    assertThat(outcomes).containsExactly("select 1: done", "select 2: 22012", "select 3: done");
  }

  @Test
  void sharedStatementsHaveOneSliceAndOneSyncAndCommitEach() {
    send(Scope.SHARED, "select 1", "select 2");
    exchange();

    assertThat(server.ran)
        .containsExactly(
            SLICE, "select 1", "BEGIN", "COMMIT", "select 2", "BEGIN", "COMMIT", "Sync");
    assertThat(outcomes).containsExactly("select 1: done", "select 2: done");
  }

  @Test
  void aSharedStatementIsNotDoneUntilItHasCommitted() {
    server.holdAt("COMMIT");
    send(Scope.SHARED, "select 1", "select 2");
    exchange();
    assertThat(outcomes).isEmpty();

    server.fail("COMMIT", "23505");
    server.holdAt(null);
    exchange();

    assertThat(outcomes).containsExactly("select 1: 23505", "select 2: dropped");
  }

  @Test
  void anOverrunDropsWhatIsBehindItAndSparesWhatIsAhead() {
    server.fail("select 2", "57014");

    send(Scope.SHARED, "select 1", "select 2", "select 3");
    exchange();

    assertThat(outcomes).containsExactly("select 1: done", "select 2: 57014", "select 3: dropped");
    assertThat(server.ran).doesNotContain("select 3");
  }

  @Test
  void aSliceThatCannotBeSetLetsNothingRun() {
    server.fail(SLICE, "57014");

    send(Scope.SHARED, "select 1", "select 2");
    exchange();

    assertThat(server.ran).containsExactly(SLICE + " fails", "Sync");
    assertThat(outcomes).containsExactly("select 1: 57014", "select 2: dropped");
  }

  @Test
  void aResetCostsNoSyncOfItsOwn() {
    send(Scope.SELF_COMMITTING, "select 1");
    pipeline.send(new Sent(Sql.of(""), Scope.ALONE, Form.RESET, outcomes));
    exchange();

    assertThat(server.ran)
        .startsWith("select 1", "BEGIN", "COMMIT", "RESET ALL")
        .containsOnlyOnce("Sync");
    assertThat(outcomes).containsExactly("select 1: done", ": done");
  }

  @Test
  void noStatementRunsOutsideATransactionWhoseBeginFailed() {
    server.fail("BEGIN", "0A000");

    send(Scope.BEGIN, "BEGIN");
    send(Scope.TRANSACTION, "delete from t");
    exchange();

    assertThat(server.ran).containsExactly("BEGIN fails", "Sync");
    assertThat(outcomes).containsExactly("BEGIN: 0A000", "delete from t: dropped");
  }

  @ParameterizedTest
  @CsvSource({"57P01, dropped", "08P01, unknown"})
  void onlyTheBackendsOwnLastWordShowsThatNothingLaterRan(String sqlState, String later) {
    server.holdAt("select 2");
    send(Scope.SHARED, "select 1", "select 2", "select 3");
    exchange();

    pipeline.failAll(
        Failures.fromServer(Map.of('S', "FATAL", 'C', sqlState, 'M', "bye"), null, ""));

    assertThat(outcomes)
        .containsExactly("select 1: done", "select 2: unknown", "select 3: " + later);
  }

  @Test
  void aCutLinkLeavesAllInFlightUnknown() {
    send(Scope.SHARED, "select 1", "select 2");

    pipeline.failAll(Failures.of(Failures.CONNECTION_LOST, "cut"));

    assertThat(outcomes).containsExactly("select 1: unknown", "select 2: unknown");
  }

  @Test
  void itTakesNoMoreWhileTheSocketIsBehind() {
    send(Scope.ALONE, "select '" + "x".repeat(Pipeline.HIGH_WATER) + "'");
    assertThat(pipeline.isReady()).isFalse();

    out.drained(out.size());

    assertThat(pipeline.isReady()).isTrue();
  }
}
