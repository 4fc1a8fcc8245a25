package dev.penstock.contract;

import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.error.PenstockException;
import dev.penstock.testkit.ScriptedConnection;
import dev.penstock.testkit.ScriptedQuery;
import dev.penstock.testkit.ScriptedServer;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlException;
import jdk.incubator.sql2.TransactionOutcome;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What leaves when, and what a misbehaving server does to a session. */
@Timeout(30)
class ScriptedTest {
  private ScriptedServer server;
  private DataSource dataSource;
  private Session session;
  private CompletableFuture<Void> attached;
  private ScriptedConnection client;

  @BeforeEach
  void connect() throws IOException {
    server = ScriptedServer.start();
    dataSource = DataSourceFactory.newFactory(Fixture.FACTORY).builder().url(server.url()).build();
    session = dataSource.builder().build();
    attached = Fixture.attach(session);
    client = server.accept();
  }

  @AfterEach
  void disconnect() throws IOException {
    dataSource.close();
    server.close();
  }

  @Test
  void secondOperationLeavesBeforeTheFirstIsAnswered() throws IOException {
    client.logIn();
    var first = value(session, "select 1");
    ScriptedQuery one = client.expect("select 1");
    var second = value(session, "select 2");
    ScriptedQuery two = client.expect("select 2");

    one.answer("one");
    assertThat(await(first)).isEqualTo("one");
    assertThat(second).isNotDone();
    two.answer("two");
    assertThat(await(second)).isEqualTo("two");
  }

  @Test
  void independentGroupPipelines() throws IOException {
    client.logIn();
    try (var group = session.operationGroup().independent()) {
      group.submit();
      var answers = List.of(value(group, "select 1"), value(group, "select 2"));
      for (ScriptedQuery query : List.of(client.expect("select 1"), client.expect("select 2"))) {
        query.answer("pipelined");
      }
      assertThat(answers).map(Stages::await).containsOnly("pipelined");
    }
  }

  @Test
  void repliesMayComeAByteAtATimeAndAmidAsynchronousMessages() throws IOException {
    client.dribble().logIn();
    var answer = value(session, "select 1");
    ScriptedQuery query = client.expect("select 1");
    client.send('N', 'S', "NOTICE", 'C', "00000", 'M', "hello", '\0');
    query.answerWithoutReady("é🐘");
    client.send('A', 1, "channel", "payload");
    client.send('S', "TimeZone", "Asia/Tokyo");
    client.send('Z', 'I');
    assertThat(await(answer)).isEqualTo("é🐘");
  }

  @Test
  void hangUpFailsAllThatIsNotConfirmed() throws IOException {
    client.logIn();
    var confirmed = value(session, "select 1");
    var unconfirmed = value(session, "select 2");
    var unanswered = value(session, "select 3");
    client.expect("select 1").answer("one");
    client.expect("select 2").answerWithoutReady("two");
    client.expect("select 3");
    client.hangUp();

    assertThat(await(confirmed)).isEqualTo("one");
    assertThat(List.of(unconfirmed, unanswered))
        .allMatch(lost -> ((PenstockException) assertFails(lost, "08006")).mayHaveRun());
    Fixture.awaitClosed(session);
  }

  @Test
  void nothingOfATransactionCanRunIfItsBeginFails() throws IOException {
    var transaction = session.transactionCompletion();
    var members = List.of(Queries.execute(session, "first"), Queries.execute(session, "second"));
    var outcome = session.commitMaybeRollback(transaction);
    client.logIn();

    client.expect("second"); // no Sync came before it, so an error drops both
    client.expect("COMMIT");
    client.sendError("ERROR", "57014", "cancelled");
    client.send('Z', 'I');
    client.send('C', "COMMIT"); // as the server says when there is nothing to end
    client.send('Z', 'I');

    members.forEach(Stages::assertSkipped);
    assertThat(await(outcome)).isEqualTo(TransactionOutcome.ROLLBACK);
  }

  @Test
  void commitThatFailsWithTheBlockStillOpenIsFollowedByARollback() throws IOException {
    client.logIn();
    var outcome = session.commitMaybeRollback(session.transactionCompletion());
    client.expect("BEGIN");
    client.send('C', "BEGIN");
    client.send('Z', 'T');
    client.expect("COMMIT");
    client.sendError("ERROR", "57014", "cancelled");
    client.send('Z', 'E');
    assertFails(outcome, "57014");

    var next = value(session, "select 1");
    client.expect("ROLLBACK");
    client.send('C', "ROLLBACK");
    client.send('Z', 'I');
    client.expect("select 1").answer("one");
    assertThat(await(next)).isEqualTo("one");
  }

  @Test
  void fatalErrorGivesItsStateToTheRunningOperation() throws IOException {
    client.logIn();
    var running = value(session, "select 1");
    client.expect("select 1");
    client.sendError("FATAL", "57P02", "crash");
    client.hangUp();
    assertFails(running, "57P02");
  }

  @ParameterizedTest
  @CsvSource({
    "a web server,               485454502f312e3120343030",
    "an unknown message,         3f00000004",
    "a length below its own,     4400000003",
    "a negative length,          44ffffffff",
    "a length beyond any row's,  447fffffff",
    "a short RowDescription,     54000000060005",
    "an unterminated error,      45000000064d78",
    "a row never described,      440000000b00010000000178"
  })
  void garbageFailsEveryOperationAndEndsTheSession(String what, String hex) throws IOException {
    client.logIn();
    var answers = List.of(value(session, "select 1"), value(session, "select 2"));
    client.expect("select 1");
    client.expect("select 2");
    client.sendBytes(HexFormat.of().parseHex(hex));
    assertThat(answers).as(what).allSatisfy(answer -> assertFails(answer, "08P01", "08006"));
    Fixture.awaitClosed(session);
  }

  @Test
  void replyToNothingEndsTheSession() throws IOException {
    client.logIn();
    await(attached);
    client.send('C', "SELECT 1");
    Fixture.awaitClosed(session);
  }

  @Test
  void hangUpDuringLoginFailsTheAttach() throws IOException {
    client.hangUp();
    assertFails(attached, "08001", "08006");
  }

  @Test
  void unsupportedLoginMethodFailsTheAttach() throws IOException {
    client.send('R', 7); // GSSAPI
    assertThat(failure(attached)).isInstanceOf(SqlException.class);
  }

  @Test
  void serverThatSkipsItsScramProofIsNotTrusted() throws IOException {
    client.send('R', 10, "SCRAM-SHA-256", '\0');
    client.send('R', 0);
    assertThat(failure(attached)).isInstanceOf(SqlException.class);
  }

  @Test
  void closingTheDataSourceSaysGoodbye() throws IOException {
    client.logIn();
    await(attached);
    dataSource.close();
    assertThat(client.expectHangUp()).endsWith("X");
  }
}
