package dev.penstock.failover;

import static dev.penstock.contract.Stages.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;
import dev.penstock.config.PenstockDataSourceProperty;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.ScriptedConnection;
import dev.penstock.testkit.ScriptedServer;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** While one connection logs in, another on the same network thread must go on working. */
class SlowLoginTest extends Fixture {
  private static final int SASL = 10;

  private final PostgresServer server = PostgresServer.shared();

  @ParameterizedTest
  @EnumSource
  void aBlockedPasswordSupplierStallsNobodyElse(Api api) {
    var logins = new AtomicInteger();
    var asked = new CompletableFuture<Void>();
    var token = new CompletableFuture<String>();
    Database db =
        open(
            oneThread(server.url())
                .password(
                    () -> {
                      if (logins.incrementAndGet() == 1) {
                        return server.password();
                      }
                      asked.complete(null);
                      return token.join();
                    }));
    closeAfterTest(() -> token.complete(server.password()));

    db.sessionBlocking(
        open -> {
          var waiting = api.submit(db, "select 'late'");
          await(asked);
          assertThat(await(open.sql("select 1").one(Integer.class))).isOne();
          assertThat(waiting).isNotDone();
          token.complete(server.password());
          return assertThat(await(waiting)).isEqualTo("late");
        });
  }

  @ParameterizedTest
  @EnumSource
  void aServerThatStopsInMidLoginStallsNobodyElse(Api api) throws IOException {
    var first = closeAfterTest(ScriptedServer.start());
    Database db = open(oneThread(url(server, "", first.port(), server.port())));
    var opened = new CompletableFuture<SqlClient>();
    var finished = new CompletableFuture<Void>();
    closeAfterTest(() -> finished.complete(null));
    db.session(
        session -> {
          opened.complete(session);
          return finished;
        });
    first.accept().hangUp();
    SqlClient open = await(opened);

    var waiting = api.submit(db, "select 'late'");
    ScriptedConnection login = first.accept();
    login.send('R', SASL, "SCRAM-SHA-256", '\0');
    login.expectMessage('p');
    assertThat(await(open.sql("select 1").one(Integer.class))).isOne();
    assertThat(waiting).isNotDone();
    login.hangUp();
    assertThat(await(waiting)).isEqualTo("late");
  }

  private static Database.Builder oneThread(String url) {
    return Penstock.builder().url(url).property(PenstockDataSourceProperty.NETWORK_THREADS, 1);
  }
}
