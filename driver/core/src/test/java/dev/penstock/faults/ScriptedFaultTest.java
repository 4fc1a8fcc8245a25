package dev.penstock.faults;

import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.error.PenstockException;
import dev.penstock.testkit.ScriptedConnection;
import dev.penstock.testkit.ScriptedServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What only a false server can say. Under TLS it is the protocol that is wrong, not the records.
 */
class ScriptedFaultTest extends Fixture {
  private ScriptedServer server;
  private Database db;

  private void connect(Transport transport) throws IOException {
    server = ScriptedServer.start(Transport.IDENTITY);
    db = open(Penstock.builder().url(transport.applyTo(server.url())).maxConnections(1));
    closeAfterTest(server);
  }

  private CompletableFuture<String> select(int n) {
    return db.sql("select " + n).one(String.class);
  }

  private void assertRecovers() throws IOException {
    var answer = select(9);
    server.accept().logIn().expect("select 9").answer("nine");
    assertThat(await(answer)).isEqualTo("nine");
  }

  @ParameterizedTest
  @EnumSource
  void garbageInPlaceOfALogin(Transport transport) throws IOException {
    for (Garbage garbage : Garbage.values()) {
      connect(transport);
      var answer = select(1);
      server.accept().sendBytes(garbage.bytes());

      assertThat(assertRefused(answer, "08001")).contains("PostgreSQL");
      assertRecovers();
    }
  }

  @Test
  void garbageInAnswerToTheRequestForTls() throws IOException {
    for (Garbage garbage : Garbage.values()) {
      connect(Transport.TLS);
      var answer = select(1);
      server.acceptRaw().sendBytes(garbage.bytes());

      assertRefused(answer, "08001");
      assertRecovers();
    }
  }

  @ParameterizedTest
  @EnumSource
  void garbageSparesWhatWasConfirmedBeforeIt(Transport transport) throws IOException {
    for (Garbage garbage : Garbage.values()) {
      connect(transport);
      var first = new CompletableFuture<CompletableFuture<String>>();
      var unconfirmed =
          db.session(
              session -> {
                first.complete(session.sql("select 1").one(String.class));
                return session.sql("select 2").one(String.class);
              });
      ScriptedConnection client = server.accept().logIn();
      client.expect("select 1").answer("one");
      client.expect("select 2").answerWithoutReady("two");
      client.sendBytes(garbage.bytes());

      assertThat(await(await(first))).isEqualTo("one");
      assertThat(((PenstockException) assertFails(unconfirmed, "08006")).mayHaveRun()).isTrue();
      assertRecovers();
    }
  }

  @Test
  void aServerThatIsNotYetTrustedCannotSendAHugeMessage() throws IOException {
    connect(Transport.PLAIN);
    var answer = select(1);
    var justTooMuch = ByteBuffer.allocate((1 << 20) + 1).put((byte) 'E').putInt(100 << 20);
    server.accept().sendBytes(justTooMuch.array());

    assertThat(assertRefused(answer, "08001")).contains("PostgreSQL");
  }

  @ParameterizedTest
  @ValueSource(ints = {2_000_001, Integer.MAX_VALUE})
  void tooManyScramIterationsAreRefused(int iterations) throws IOException {
    connect(Transport.PLAIN);
    var answer = select(1);
    ScriptedConnection client = server.accept();
    client.send('R', 10, "SCRAM-SHA-256", '\0');
    String first = new String(client.expectMessage('p'), UTF_8);
    String nonce = first.substring(first.indexOf(",r=") + 1);
    client.send('R', 11, (nonce + "more,s=c2FsdA==,i=" + iterations).getBytes(UTF_8));

    assertThat(assertRefused(answer, "54000")).contains("iterations", "2000000");
  }

  @Test
  void aTransactionWhoseBeginFailedIsNotReportedAsCommitted() throws IOException {
    connect(Transport.PLAIN);
    var done =
        db.transaction(
            tx -> {
              tx.sql("delete from t").count();
              return CompletableFuture.completedFuture("unawaited");
            });
    ScriptedConnection client = server.accept().logIn();
    client.expect("delete from t");
    client.expect("COMMIT");
    client.sendError("ERROR", "0A000", "cannot use serializable mode in a hot standby");
    client.send('Z', 'I');
    client.send('C', "COMMIT"); // as the server says when there is nothing to end
    client.send('Z', 'I');

    assertRefused(done, "0A000");
  }
}
