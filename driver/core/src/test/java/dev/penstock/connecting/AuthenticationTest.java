package dev.penstock.connecting;

import static dev.penstock.config.PenstockSessionProperty.CONNECTION_OPTIONS;
import static dev.penstock.config.PenstockSessionProperty.ENVIRONMENT;
import static dev.penstock.config.PenstockSessionProperty.PASSWORD_SUPPLIER;
import static dev.penstock.connecting.Servers.APP;
import static dev.penstock.connecting.Servers.SECURE;
import static dev.penstock.connecting.Servers.ask;
import static dev.penstock.connecting.Servers.builder;
import static dev.penstock.connecting.Servers.refusal;
import static dev.penstock.connecting.Servers.transport;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.failure;
import static jdk.incubator.sql2.AdbaDataSourceProperty.MAX_IDLE_RESOURCES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.PenstockDataSourceFactory;
import dev.penstock.api.Database;
import dev.penstock.testkit.Identity;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.ServerOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AuthenticationTest {
  private static final String AT = "127.0.0.1:" + SECURE.port();
  private static final String NO_PASSWORD = "postgresql://app@" + AT + "/shop";

  @ParameterizedTest
  @CsvSource({"app,scram-sha-256", "by_md5,md5", "by_password,password", "by_trust,none"})
  void requireAuthAllowsOnlyWhatItLists(String user, String method) {
    String string = APP + "user=" + user + " require_auth=";
    String other = method.equals("md5") ? "password" : "md5";
    assertThat(transport(string + "gss," + method)).isEqualTo("tls");
    assertThat(transport(string + "!" + other)).isEqualTo("tls");
    assertThat(refusal(string + other, "28000")).contains("require_auth");
    assertThat(refusal(string + "!" + method, "28000")).contains("require_auth");
  }

  @Test
  void channelBindingUsesTheCertificatesOwnDigestAndRefusesOneThatHasNone() {
    Identity sha384 = Identity.named("db").keyAlgorithm("RSA").digest("SHA384").selfSigned();
    Identity ed25519 = Identity.named("db").keyAlgorithm("Ed25519").selfSigned();
    try (var server = PostgresServer.start(new ServerOptions().tls(sha384))) {
      assertThat(transport(server.url() + "?channel_binding=require")).isEqualTo("tls");
    }
    try (var server = PostgresServer.start(new ServerOptions().tls(ed25519))) {
      assertThat(refusal(server.url() + "?channel_binding=require", "28000"))
          .contains("channel binding is required", "Ed25519");
      assertThat(transport(server.url() + "?channel_binding=disable")).isEqualTo("tls");
    }
  }

  @Test
  void aRefusedLoginSaysWhereThePasswordCameFrom(@TempDir Path home) throws IOException {
    Path file = Servers.writePrivately(home.resolve(".pgpass"), "*:*:*:*:hunter2");
    assertThat(refusal(with(Map.of("PGPASSWORD", "hunter2")), "28P01"))
        .isEqualTo(
            "Login to %s/shop as \"app\" failed: password authentication failed for user \"app\""
                    .formatted(AT)
                + " (28P01). The password came from PGPASSWORD.");
    Map.of(
            file.toString(),
            with(Map.of("HOME", home.toString())),
            "the URL",
            builder(NO_PASSWORD + "?password=hunter2"),
            "the connection string",
            builder(APP + "password=hunter2"),
            "the builder",
            builder(APP).password("hunter2"),
            "the password supplier",
            builder(APP).password(() -> "hunter2"))
        .forEach(
            (origin, builder) ->
                assertThat(refusal(builder, "28P01"))
                    .endsWith("The password came from " + origin + ".")
                    .doesNotContain("hunter2"));
  }

  @Test
  void filesSavedByAWindowsEditorAreRead(@TempDir Path home) throws IOException {
    Servers.writePrivately(home.resolve(".pgpass"), "\uFEFF*:*:*:app:secret\r\n*:*:*:*:other\r\n");
    Files.writeString(home.resolve(".pg_service.conf"), "\uFEFF[s]\r\napplication_name=till\r\n");
    var builder = with(Map.of("HOME", home.toString(), "PGSERVICE", "s"));
    assertThat(ask(builder, "show application_name")).isEqualTo("till");
  }

  @Test
  void aPasswordFileThatOthersCanReadIsIgnoredWithAWarning(@TempDir Path home) throws IOException {
    Path file = Files.writeString(home.resolve(".pgpass"), "*:*:*:*:secret");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
    var log = new ByteArrayOutputStream();
    var handler = new StreamHandler(log, new SimpleFormatter());
    Logger logger = Logger.getLogger("dev.penstock");
    logger.addHandler(handler);
    try {
      assertThat(refusal(with(Map.of("HOME", home.toString())), "28000")).contains("password");
    } finally {
      logger.removeHandler(handler);
      handler.close();
    }
    assertThat(log.toString()).contains(file + " is ignored", "chmod 600").doesNotContain("secret");
  }

  private static Database.Builder with(Map<String, String> environment) {
    return builder(NO_PASSWORD).property(ENVIRONMENT, environment);
  }

  @Test
  void theSupplierIsAskedAtEachLogin() {
    var token = new AtomicReference<>("first");
    try (Database db =
        builder(APP + "user=rotating")
            .password(token::get)
            .property(MAX_IDLE_RESOURCES, 0)
            .build()) {
      await(db.script("alter role rotating password 'second'"));
      token.set("second");
      // The outer session holds whichever connection may be left from before.
      await(db.session(outer -> db.session(inner -> inner.sql("select 1").count())));

      // A key that was stretched before must serve neither another salt nor another password.
      await(db.script("alter role rotating password 'second'"));
      await(db.session(outer -> db.session(inner -> inner.sql("select 1").count())));
      token.set("first");
      eventually(
          () ->
              assertThat(failure(db.sql("select pg_terminate_backend(pg_backend_pid())").count()))
                  .hasMessageContaining("28P01"));
    }
  }

  @Test
  void aSupplierThatFailsFailsTheLoginAndIsNotAskedWithoutNeed() {
    var broken = new ArithmeticException("no token");
    Supplier<String> throwing =
        () -> {
          throw broken;
        };
    try (Database db = builder(APP).password(throwing).build()) {
      assertThat(failure(db.sql("select 1").count())).hasRootCause(broken);
    }
    try (Database db = builder(APP).password(() -> null).build()) {
      assertThat(failure(db.sql("select 1").count()))
          .rootCause()
          .hasMessageContaining("password supplier");
    }
    assertThat(transport(builder(APP + "user=by_trust").password(throwing))).isEqualTo("tls");
  }

  @Test
  void theLaterOfAPasswordAndASupplierWins() {
    assertThat(transport(builder(APP).password("wrong").password(() -> "secret"))).isEqualTo("tls");
    assertThat(transport(builder(APP).password(() -> "wrong").password("secret"))).isEqualTo("tls");
  }

  @Test
  void adbaTakesTheSameSettingsAndShowsNoSecret() {
    try (DataSource source =
        new PenstockDataSourceFactory()
            .builder()
            .url(NO_PASSWORD + "?sslpassword=hunter2&sslmode=disable")
            .sessionProperty(ENVIRONMENT, Map.of("PGPASSWORD", "hunter2"))
            .sessionProperty(PASSWORD_SUPPLIER, (Supplier<String>) () -> "secret")
            .sessionProperty(
                CONNECTION_OPTIONS,
                Map.of("user", "only_tls", "sslmode", "require", "sslpassword", "hunter2"))
            .build()) {
      Session session = source.getSession();
      await(session.operation("select 1").submit().getCompletionStage());
      assertThat(source + " " + session + session.getProperties())
          .contains("only_tls")
          .doesNotContain("hunter2", "secret");
    }
  }

  @Test
  void withoutAUrlTheEnvironmentSaysWhereToGo() {
    var variables =
        Map.of(
            "PGHOST", "127.0.0.1",
            "PGPORT", Integer.toString(SECURE.port()),
            "PGUSER", "app",
            "PGPASSWORD", "secret");
    var withUrl = new HashMap<>(variables);
    withUrl.put("DATABASE_URL", NO_PASSWORD);
    String where = "select current_database()";
    assertThat(ask(Penstock.builder().property(ENVIRONMENT, variables), where)).isEqualTo("app");
    assertThat(ask(Penstock.builder().property(ENVIRONMENT, withUrl), where)).isEqualTo("shop");
  }

  @Test
  void pgoptionsReachTheServer() {
    var environment = Map.of("PGOPTIONS", "-c statement_timeout=100ms");
    try (Database db = builder(APP).property(ENVIRONMENT, environment).build()) {
      assertFails(db.sql("select pg_sleep(20)").count(), "57014");
    }
  }
}
