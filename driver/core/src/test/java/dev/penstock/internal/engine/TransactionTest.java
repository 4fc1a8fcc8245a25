package dev.penstock.internal.engine;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.common.Use;
import dev.penstock.internal.engine.Transaction.Outcome;
import dev.penstock.internal.engine.Transaction.Result;
import dev.penstock.internal.fake.FakeConnection;
import dev.penstock.internal.fake.FakeNetwork;
import dev.penstock.internal.fake.FakeServer;
import dev.penstock.internal.protocol.Request;
import dev.penstock.internal.sql.LocalSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a transaction sends and reports, whatever the server does and however late. */
class TransactionTest {
  private static final String WRITE = "delete from t";
  private static final String OTHER = "delete from u";
  private static final PenstockException GAVE_UP = Failures.of(Failures.CANCELLED, "gave up");

  private final FakeNetwork network = new FakeNetwork();
  private final Engine engine =
      new Engine(network.configuration, notice -> {}, network, network.clock, "socketless");
  private final Lease lease = engine.lease(Use.TRANSACTION);
  private final Transaction transaction = new Transaction(lease);
  private FakeConnection connection;
  private FakeServer server;
  private Outcome outcome;

  @BeforeEach
  void connect() {
    lease.acquire();
    network.settle();
    connection = network.connections.get(0);
    server = connection.server;
    lease.inTurn(() -> transaction.begin("BEGIN", LocalSettings.NONE, failure -> {}));
  }

  /** The engine's health monitor runs for as long as it has a connection. */
  @AfterEach
  void disconnect() {
    connection.close();
  }

  private CompletableFuture<Throwable> run(String sql, Duration timeout) {
    var failure = new CompletableFuture<Throwable>();
    Call call = Call.command(sql, failure::complete).timeout(timeout);
    call.admit(engine, true);
    lease.submit(call);
    return failure;
  }

  private CompletableFuture<Throwable> run(String sql) {
    return run(sql, null);
  }

  private void commit() {
    lease.inTurn(() -> transaction.end(true, 0, ended -> outcome = ended));
    network.settle();
  }

  private List<String> statements() {
    return server.ran.stream().filter(sql -> !sql.matches("Sync|select pg_catalog.*")).toList();
  }

  private static String stateOf(Throwable failure) {
    return ((PenstockException) failure).getSqlState();
  }

  @Test
  void itCommits() {
    run(WRITE);
    commit();

    assertThat(statements()).containsExactly("BEGIN", WRITE, "COMMIT");
    assertThat(outcome).isEqualTo(new Outcome(Result.COMMITTED, null));
    assertThat(transaction.state()).isEqualTo(Transaction.State.ENDED);
  }

  @Test
  void aCommitThatFollowedAFailureIsARollbackForTheFirstFailure() {
    server.fail(WRITE, "23505");
    run(WRITE);
    run(OTHER);
    commit();

    assertThat(statements()).endsWith("COMMIT");
    assertThat(outcome.result()).isEqualTo(Result.ROLLED_BACK);
    assertThat(stateOf(transaction.failure())).isEqualTo("23505");
  }

  @Test
  void aFailureThatOnlyTheClientKnowsMakesItRollBack() {
    run(WRITE);
    lease.inTurn(() -> transaction.fail(GAVE_UP));
    commit();

    assertThat(statements()).containsExactly("BEGIN", WRITE, "ROLLBACK");
    assertThat(outcome.result()).isEqualTo(Result.ROLLED_BACK);
  }

  @Test
  void afterAFailedBeginNothingRunsOrCountsAsCommitted() {
    server.fail("BEGIN", "0A000");
    run(WRITE);
    commit();

    assertThat(statements()).doesNotContain(WRITE);
    assertThat(outcome.result()).isEqualTo(Result.ROLLED_BACK);
    assertThat(stateOf(transaction.failure())).isEqualTo("0A000");
  }

  @Test
  void anErrorAtCommitIsARollback() {
    server.fail("COMMIT", "40001");
    commit();

    assertThat(outcome.result()).isEqualTo(Result.ROLLED_BACK);
    assertThat(stateOf(outcome.error())).isEqualTo("40001");
  }

  @Test
  void aConnectionLostBeforeTheCommitIsARollback() {
    run(WRITE);
    network.settle();
    connection.close();
    commit();

    assertThat(outcome.result()).isEqualTo(Result.ROLLED_BACK);
  }

  @Test
  void aConnectionLostDuringTheCommitIsUnknown() {
    server.holdAt("COMMIT");
    commit();
    connection.close();

    assertThat(outcome.result()).isEqualTo(Result.UNKNOWN);
    assertThat(stateOf(outcome.error())).isEqualTo("08007");
  }

  @Test
  void rollingBackToASavepointForgetsItsFailures() {
    server.fail(WRITE, "23505");
    lease.inTurn(() -> transaction.savepoint(new Savepoint("a"), failure -> {}));
    run(WRITE);
    lease.whenIdle(() -> transaction.fail(GAVE_UP));
    lease.inTurn(() -> transaction.rollbackTo("a", failure -> {}));
    network.settle();
    commit();

    assertThat(outcome.result()).isEqualTo(Result.COMMITTED);
  }

  @Test
  void releasingASavepointKeepsItsFailures() {
    lease.inTurn(() -> transaction.savepoint(new Savepoint("a"), failure -> {}));
    lease.inTurn(() -> transaction.fail(GAVE_UP));
    lease.inTurn(() -> transaction.release("a", failure -> {}));
    commit();

    assertThat(outcome.result()).isEqualTo(Result.ROLLED_BACK);
    assertThat(transaction.failure()).isSameAs(GAVE_UP);
  }

  @Test
  void sqlThatEndsItStopsWhatFollows() {
    run("COMMIT");
    var later = run(WRITE);
    commit();

    assertThat(statements()).doesNotContain(WRITE);
    assertThat(stateOf(later.getNow(null))).isEqualTo("2D000");
    assertThat(outcome.result()).isEqualTo(Result.UNKNOWN);
  }

  @Test
  void givingUpStopsWhatRunsAndRefusesWhatFollows() {
    server.holdAt(WRITE);
    run(WRITE);
    network.settle();

    assertThat(transaction.abort(null, GAVE_UP)).isTrue();
    var later = run(OTHER);
    commit();

    assertThat(statements()).containsExactly("BEGIN", WRITE + " fails", "ROLLBACK");
    assertThat(later.getNow(null)).isSameAs(GAVE_UP);
    network.pass(ofMinutes(1));
    assertThat(connection.isOpen()).isTrue();
  }

  @Test
  void givingUpDuringACommitWaitsASecondForItsOutcome() {
    connection.ignoresCancel = true;
    server.holdAt("COMMIT");
    commit();

    assertThat(transaction.abort(null, GAVE_UP)).isFalse();
    network.pass(Request.GRACE.minusMillis(1));
    assertThat(outcome).isNull();
    network.pass(ofMillis(1));

    assertThat(stateOf(outcome.error())).isEqualTo("08007");
    assertThat(connection.isOpen()).isFalse();
  }

  @Test
  void aCommitThatWinsAgainstGivingUpIsReportedAsCommitted() {
    connection.ignoresCancel = true;
    server.holdAt("COMMIT");
    commit();
    transaction.abort(null, GAVE_UP);
    network.pass(ofMillis(500));

    server.holdAt(null);
    network.settle();

    assertThat(outcome.result()).isEqualTo(Result.COMMITTED);
  }

  @Test
  void aStatementThatTheServersTimeoutMissesIsCancelled() {
    server.holdAt(WRITE);
    var timed = run(WRITE, ofSeconds(5));

    network.pass(ofSeconds(5));
    assertThat(timed).isNotDone();
    network.pass(ofMillis(50));

    assertThat(stateOf(timed.getNow(null))).isEqualTo("57014");
    commit();
    assertThat(outcome.result()).isEqualTo(Result.ROLLED_BACK);
  }

  @Test
  void aStatementThatIsNeverAnsweredCostsTheConnection() {
    connection.ignoresCancel = true;
    server.holdAt(WRITE);
    var timed = run(WRITE, ofSeconds(5));

    network.pass(ofSeconds(5).plus(Request.GRACE));

    assertThat(stateOf(timed.getNow(null))).isEqualTo("40003");
    assertThat(connection.isOpen()).isFalse();
    commit();
    assertThat(outcome.result()).isEqualTo(Result.ROLLED_BACK);
  }
}
