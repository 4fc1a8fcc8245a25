package dev.penstock.connecting;

import static dev.penstock.connecting.Servers.ask;
import static dev.penstock.connecting.Servers.builder;
import static dev.penstock.connecting.Servers.refusal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.penstock.api.Database;
import dev.penstock.error.PenstockException;
import dev.penstock.testkit.DocPage;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.ScriptedConnection;
import dev.penstock.testkit.ScriptedServer;
import dev.penstock.testkit.ServerOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class OAuthTest {
  private static final String VALID = "valid.app";
  private static final String WHO = "select current_user";
  private static PostgresServer server;

  private final AtomicInteger asked = new AtomicInteger();

  @BeforeAll
  static void start() {
    server =
        PostgresServer.start(
            new ServerOptions()
                .tls(Servers.SERVER)
                .unixSocket()
                .oauth("app")
                .hba("host all by_password all password"));
    Servers.run(
        server, "create role app login; create role by_password login password 'valid.app'");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private Database.Builder app(String pairs, String token) {
    String string = "host=127.0.0.1 port=%s dbname=postgres user=app ".formatted(server.port());
    return builder(string + pairs)
        .oauthToken(
            () -> {
              asked.incrementAndGet();
              return token;
            });
  }

  @Test
  void eachLoginOverTlsOrASocketAsksForAToken() {
    assertThat(ask(app("", VALID), WHO)).isEqualTo("app");
    assertThat(ask(app("require_auth=oauth", VALID), WHO)).isEqualTo("app");
    assertThat(ask(app("host=" + server.socketFolder(), VALID), WHO)).isEqualTo("app");
    assertThat(asked).hasValue(3);
  }

  @ParameterizedTest
  @CsvSource({
    "sslmode=disable, only over TLS",
    "sslmode=allow, only over TLS",
    "require_auth=!oauth, require_auth",
    "require_auth=scram-sha-256, require_auth",
    "channel_binding=require, channel_binding",
    "user=by_password, wants a password",
    "user=by_password password=x require_auth=oauth, require_auth"
  })
  void theTokenIsNotEvenFetchedWhereItMustNotGo(String pairs, String reason) {
    assertThat(refusal(app(pairs, VALID), "28000")).contains(reason);
    assertThat(asked).hasValue(0);
  }

  @Test
  void aPasswordIsNoToken() {
    assertThat(refusal(builder(server.url()).user("app").password(VALID), "28000"))
        .contains("oauthToken");
  }

  @Test
  void aRefusalNamesTheIssuerAndTheScopeAndNoLogHasTheToken() {
    var logged = new ByteArrayOutputStream();
    var handler = new StreamHandler(logged, new SimpleFormatter());
    handler.setLevel(Level.ALL);
    Logger logger = Logger.getLogger("dev.penstock");
    Level before = logger.getLevel();
    logger.setLevel(Level.ALL);
    logger.addHandler(handler);
    String message;
    try {
      message = refusal(app("", "expired.hunter2=="), "28000");
    } finally {
      logger.removeHandler(handler);
      logger.setLevel(before);
      handler.flush();
    }

    assertThat(message)
        .contains("https://issuer.test", "\"scope\": \"database\"", "failed for user");
    assertThat(message + logged + server.log()).doesNotContain("hunter2");
    assertThat(asked).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "Bearer hunter2", "hunter2\n", "hunter2\1host=x", "hunter2=x", "hunter2é"})
  void whatIsNoBearerTokenIsNeitherSentNorShown(String token) {
    assertThat(refusal(app("", token), "28000"))
        .contains("no bearer token")
        .doesNotContain("hunter2");
  }

  @Test
  void aSupplierThatFailsFailsOnlyThatLogin() {
    Supplier<String> flaky =
        () -> {
          if (asked.incrementAndGet() == 1) {
            throw new IllegalStateException("hunter2");
          }
          return VALID;
        };
    try (Database db = app("", VALID).oauthToken(flaky).build()) {
      assertThat(catchThrowable(db.sql(WHO).count()::join).getCause())
          .hasMessageNotContaining("hunter2")
          .hasCauseInstanceOf(IllegalStateException.class);
      assertThat(db.sql(WHO).one(String.class).join()).isEqualTo("app");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aServerCanNeitherPutTheTokenInAnErrorNorLetInWhomItRefused(boolean letsIn) throws Exception {
    try (var scripted = ScriptedServer.start(Servers.SERVER);
        Database db =
            builder(scripted.url() + "?sslmode=require").oauthToken(() -> "hunter2").build()) {
      CompletableFuture<Long> result = db.sql(WHO).count();
      ScriptedConnection client = scripted.accept();
      client.send('R', 10, "OAUTHBEARER", "");
      assertThat(new String(client.expectMessage('p'), UTF_8))
          .isEqualTo("OAUTHBEARER\0\0\0\0\31n,,\1auth=Bearer hunter2\1\1");
      if (letsIn) {
        client.send('R', 11, "{}".getBytes(UTF_8));
        assertThat(client.expectMessage('p')).containsExactly(1);
        client.send('R', 0);
      } else {
        client.sendError("FATAL", "XX000", "cannot parse hunter2");
      }

      Throwable failure = catchThrowable(result::join);
      var trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      assertThat(trace + "" + PenstockException.in(failure).orElseThrow().getFields())
          .contains(letsIn ? "unexpected 'R'" : "cannot parse (the token)")
          .doesNotContain("hunter2");
    }
  }

  @Test
  void theManualsExampleLogsIn(@TempDir Path folder) throws IOException {
    Path token = Files.writeString(folder.resolve("token"), VALID + "\n");
    String url =
        "postgresql://127.0.0.1:%s/postgres?sslrootcert=%s".formatted(server.port(), Servers.ROOT);

    new DocPage(Path.of("../../docs/oauth.md"))
        .imports("dev.penstock.*", "dev.penstock.api.*")
        .before("url = \"%s\"; Path tokenFile = Path.of(\"%s\");".formatted(url, token))
        .verify();
  }
}
