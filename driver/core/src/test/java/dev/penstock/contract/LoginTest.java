package dev.penstock.contract;

import static dev.penstock.config.PenstockSessionProperty.CONNECT_TIMEOUT;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.assertSkipped;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static java.time.Duration.ofMillis;
import static jdk.incubator.sql2.Session.Lifecycle.CLOSED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.Relay;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoginTest extends Fixture {
  private static final AtomicInteger roles = new AtomicInteger();

  @ParameterizedTest
  @ValueSource(strings = {"scram-sha-256", "md5", "password"})
  void onlyTheRightPasswordLogsIn(String method) {
    String user = createRole(method, "pässword");
    assertLogsIn(user, "pässword");
    assertThat(assertFails(attach(sessionOf(user, "hunter2")), "28P01"))
        .hasMessageContaining(user)
        .hasMessageNotContaining("hunter2");
    assertThat(failure(attach(sessionOf(user, null))))
        .isInstanceOf(SqlException.class)
        .message()
        .containsIgnoringCase("password");
  }

  @Test
  void trustNeedsNoPassword() {
    assertLogsIn(createRole("trust", "unused"), null);
  }

  /** The last two are ones that SASLprep rejects, and the server therefore uses as they are. */
  @ParameterizedTest
  @ValueSource(strings = {"two words", "\u00bd", "no\u00a0break", "a,b=c", "bell\u0007é", "🐘"})
  void scramTakesAnyPasswordThatTheServerDoes(String password) {
    assertLogsIn(createRole("scram-sha-256", password), password);
  }

  @Test
  void passwordInUrlIsPercentDecoded() {
    String user = createRole("scram-sha-256", "p@ss+/:é");
    String url = "postgresql://" + user + ":p%40ss+%2F%3A%C3%A9@" + address(server.port());
    assertUsable(attached(blankBuilder().url(url)));
  }

  @Test
  void rejectedUserAndMissingDatabaseHaveTheServersState() {
    assertFails(attach(sessionOf(createRole("reject", "unused"), "unused")), "28000");
    String url = "jdbc:postgresql://" + address(server.port()) + "_missing";
    var builder = blankBuilder().url(url).username(server.user()).password(server.password());
    assertFails(attach(open(builder).builder().build()), "3D000");
  }

  @Test
  void refusedConnectionNamesTheAddress() throws IOException {
    try (var boundButNotListening = new Socket()) {
      boundButNotListening.bind(new InetSocketAddress(server.host(), 0));
      int port = boundButNotListening.getLocalPort();
      assertThat(assertFails(attach(open(builder(port)).builder().build()), "08001"))
          .hasMessageContaining(server.host() + ":" + port);
    }
  }

  @Test
  void silentServerFailsTheAttachAtTheConnectTimeout() {
    Relay relay = relay(Duration.ZERO);
    relay.silence(true);
    DataSource source = open(builder(relay.port()).sessionProperty(CONNECT_TIMEOUT, ofMillis(100)));
    assertFails(attach(source.builder().build()), "08001");
  }

  @Test
  void failedAttachClosesThenTellsTheHandlerThenSkipsWork() {
    Session refused = sessionOf(server.user(), "wrong");
    var work = insert(refused, 1);
    var seenByHandler = new CompletableFuture<List<Object>>();
    refused.attach(
        error ->
            seenByHandler.complete(List.of(error, refused.getSessionLifecycle(), work.isDone())));

    var cause = (SqlException) assertSkipped(work).getCause();
    assertThat(cause.getSqlState()).isEqualTo("28P01");
    assertThat(seenByHandler).isCompletedWithValue(List.of(cause, CLOSED, false));
    assertSkipped(insert(refused, 2));
  }

  @Test
  void getSessionGivesItsHandlerTheFailure() {
    var heard = new CompletableFuture<Throwable>();
    open(builderFor(server.user(), "wrong")).getSession(heard::complete);
    assertThat(await(heard)).isInstanceOf(SqlException.class);
  }

  private static String createRole(String method, String password) {
    String user = "login_" + roles.incrementAndGet();
    observer.run(
        "set password_encryption = '%s'".formatted(method.equals("md5") ? "md5" : "scram-sha-256"));
    observer.run("create role %s login password '%s'".formatted(user, password));
    server.authenticate(user, method);
    return user;
  }

  private static DataSource.Builder builderFor(String user, String password) {
    var builder = blankBuilder().url("jdbc:postgresql://" + address(server.port())).username(user);
    return password == null ? builder : builder.password(password);
  }

  private Session sessionOf(String user, String password) {
    return open(builderFor(user, password)).builder().build();
  }

  private void assertLogsIn(String user, String password) {
    assertThat(await(value(sessionOf(user, password).attach(), "select current_user")))
        .isEqualTo(user);
  }
}
