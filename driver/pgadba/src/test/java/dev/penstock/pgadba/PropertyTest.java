package dev.penstock.pgadba;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.postgresql.adba.PgSessionProperty.APPLICATION_NAME;
import static org.postgresql.adba.PgSessionProperty.CHARSET;
import static org.postgresql.adba.PgSessionProperty.CONNECT_TIMEOUT;
import static org.postgresql.adba.PgSessionProperty.CURRENT_SCHEMA;
import static org.postgresql.adba.PgSessionProperty.DATABASE;
import static org.postgresql.adba.PgSessionProperty.HOST;
import static org.postgresql.adba.PgSessionProperty.LOGIN_TIMEOUT;
import static org.postgresql.adba.PgSessionProperty.PORT;
import static org.postgresql.adba.PgSessionProperty.PREPARED_STATEMENT_CACHE_QUERIES;
import static org.postgresql.adba.PgSessionProperty.SOCKET_TIMEOUT;
import static org.postgresql.adba.PgSessionProperty.SSL;

import dev.penstock.PenstockDataSourceFactory;
import dev.penstock.config.PenstockSessionProperty;
import dev.penstock.testkit.Identity;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.ServerOptions;
import java.security.KeyStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SessionProperty;
import org.junit.jupiter.api.Test;
import org.postgresql.adba.PgDataSourceProperty;
import org.postgresql.adba.PgSessionDbProperty;
import org.postgresql.adba.PgSessionProperty;

class PropertyTest extends Fixture {
  private static final String USES_TLS =
      "select ssl::text from pg_stat_ssl where pid = pg_backend_pid()";

  @Test
  void hostPortAndDatabaseNeedNoUrl() {
    DataSource source =
        open(
            builder(SERVER)
                .sessionProperty(HOST, SERVER.host())
                .sessionProperty(PORT, SERVER.port())
                .defaultSessionProperty(DATABASE, SERVER.database()));
    assertThat(text(source.getSession(), "select current_database()")).isEqualTo(SERVER.database());
    Session other = source.builder().property(DATABASE, "template1").build().attach();
    assertThat(text(other, "select current_database()")).isEqualTo("template1");
  }

  @Test
  void aSessionBeatsTheUrlWhichBeatsADefault() {
    DataSource source =
        open(
            builder(SERVER)
                .url(URL + "?APPLICATION_NAME=the%20url&log_level=FINE&recv_buffer_size=8192")
                .defaultSessionProperty(APPLICATION_NAME, "the default")
                .defaultSessionProperty(CURRENT_SCHEMA, "sales"));
    String settings =
        "select current_setting('application_name') || ', ' || current_setting('search_path')";
    assertThat(text(source.getSession(), settings)).isEqualTo("the url, sales");
    Session own = source.builder().property(APPLICATION_NAME, "its own").build().attach();
    assertThat(text(own, settings)).isEqualTo("its own, sales");
    assertThat(own.getProperties())
        .containsEntry(APPLICATION_NAME, "its own")
        .containsEntry(CURRENT_SCHEMA, "sales");
  }

  @Test
  void thePropertiesShowWhatTheUrlSays() {
    String query =
        "?application_name=the+url&socket_timeout=30&tcp_keep_alive=true&password=hidden";
    DataSource source =
        open(
            builder(SERVER)
                .url(URL + query)
                .registerSessionProperty(PORT)
                .defaultSessionProperty(APPLICATION_NAME, "the default"));
    Map<SessionProperty, Object> shown = source.builder().build().getProperties();
    assertThat(shown)
        .containsEntry(HOST, SERVER.host())
        .containsEntry(PORT, SERVER.port())
        .containsEntry(DATABASE, SERVER.database())
        .containsEntry(APPLICATION_NAME, "the url")
        .containsEntry(SOCKET_TIMEOUT, 30)
        .containsEntry(PgSessionProperty.TCP_KEEP_ALIVE, true);
    assertThat(shown.toString()).doesNotContain("hidden");
    assertThat(source.builder().property(DATABASE, "other").build().getProperties())
        .containsEntry(DATABASE, "other");
  }

  @Test
  void aBuilderThatHasBuiltTakesNothingMore() {
    DataSource.Builder builder = builder();
    Session.Builder sessions = open(builder).builder();
    sessions.build();
    assertThatIllegalStateException().isThrownBy(() -> sessions.property(SSL, true));
    assertThatIllegalStateException().isThrownBy(() -> builder.registerSessionProperty(SSL));
  }

  @Test
  void optionsAreTakenAsTheyWereWhenGiven() {
    Map<String, String> options = new HashMap<>(Map.of("current_schema", "first"));
    DataSource source =
        open(builder().sessionProperty(PenstockSessionProperty.CONNECTION_OPTIONS, options));
    options.put("current_schema", "second");
    assertThat(text(source.getSession(), "show search_path")).isEqualTo("first");
  }

  @Test
  void aClosedSessionsConnectionIsReused() {
    DataSource source = open(builder().sessionProperty(APPLICATION_NAME, "reused"));
    Session first = source.getSession();
    String process = text(first, "select pg_backend_pid()");
    await(first.closeOperation());
    assertThat(text(source.getSession(), "select pg_backend_pid()")).isEqualTo(process);
  }

  @Test
  void limitsReachTheDriverInSeconds() {
    DataSource source =
        open(
            builder()
                .sessionProperty(PREPARED_STATEMENT_CACHE_QUERIES, 7)
                .sessionProperty(SOCKET_TIMEOUT, 30)
                .sessionProperty(LOGIN_TIMEOUT, 20));
    assertThat(source.builder().build().getProperties())
        .containsEntry(PenstockSessionProperty.STATEMENT_CACHE_SIZE, 7)
        .containsEntry(AdbaSessionProperty.NETWORK_TIMEOUT, Duration.ofSeconds(30));
    Map.of(0, 20, 5, 5, 40, 20)
        .forEach(
            (connect, holds) ->
                assertThat(
                        source.builder().property(CONNECT_TIMEOUT, connect).build().getProperties())
                    .containsEntry(
                        PenstockSessionProperty.CONNECT_TIMEOUT, Duration.ofSeconds(holds)));
  }

  @Test
  void socketOptionsTakeTheDriversNames() {
    String pgAdbas =
        "?send_buffer_size=1&recv_buffer_size=2&cancel_signal_timeout=3&tcp_keep_alive=false";
    assertThat(Settings.url(URL + pgAdbas))
        .endsWith("?sendBufferSize=1&receiveBufferSize=2&cancelSignalTimeout=3&tcpKeepAlive=false");
  }

  @Test
  void everyPropertyIsAccepted() {
    DataSource.Builder builder = builder();
    for (PgSessionProperty property : PgSessionProperty.values()) {
      builder.registerSessionProperty(property);
    }
    for (PgDataSourceProperty property : PgDataSourceProperty.values()) {
      builder.property(property, new Object());
    }
    Session session = open(builder).builder().property(CHARSET, ISO_8859_1).build().attach();
    assertThat(text(session, "select current_setting('application_name') || ' €'"))
        .isEqualTo("java_pgadba €");
  }

  @Test
  void howeverSslIsAskedForAServerWithoutItIsRefused() {
    DataSource byDefault = open(builder().defaultSessionProperty(SSL, true));
    DataSource plain = open(builder());
    List<Session> sessions =
        List.of(
            open(builder().sessionProperty(SSL, true)).builder().build(),
            open(builder(SERVER).url(URL + "?sslmode=disable").sessionProperty(SSL, true))
                .builder()
                .build(),
            open(builder(SERVER).url(URL + "?SSL=true")).builder().build(),
            byDefault.builder().build(),
            byDefault.builder().property(SSL, false).build(),
            plain.builder().property(SSL, true).build());
    for (Session session : sessions) {
      assertThatThrownBy(() -> await(session.attachOperation())).hasMessageContaining("TLS");
    }
    assertThat(text(plain.builder().property(SSL, false).build().attach(), USES_TLS))
        .isEqualTo("false");
  }

  @Test
  void sslTrustsWhatJavaTrusts() throws Exception {
    SSLContext original = SSLContext.getDefault();
    Identity authority = Identity.named("Test CA").authority().selfSigned();
    Identity identity = Identity.named("db").alternativeNames("127.0.0.1").signedBy(authority);
    try (PostgresServer secure = PostgresServer.start(new ServerOptions().tls(identity))) {
      DataSource source = open(builder(secure).url(url(secure)).sessionProperty(SSL, true));
      assertThatThrownBy(() -> await(source.builder().build().attachOperation()))
          .hasMessageContaining("certificat");
      SSLContext.setDefault(trusting(authority));
      assertThat(text(source.getSession(), USES_TLS)).isEqualTo("true");

      String ownRootsOnly = "?ssl=true&sslfactory=org.postgresql.ssl.LibPQFactory";
      DataSource strict =
          open(
              builder(secure)
                  .url(url(secure) + ownRootsOnly)
                  .sessionProperty(PenstockSessionProperty.ENVIRONMENT, Map.of()));
      assertThatThrownBy(() -> await(strict.builder().build().attachOperation()))
          .hasMessageContaining("sslrootcert");
    } finally {
      SSLContext.setDefault(original);
    }
  }

  private static SSLContext trusting(Identity authority) throws Exception {
    KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
    roots.load(null, null);
    roots.setCertificateEntry("root", authority.certificate());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(roots);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  @Test
  void anotherFactoryDoesNotIgnoreTheProperties() {
    DataSource source =
        open(
            new PenstockDataSourceFactory().builder().url(SERVER.url()).sessionProperty(SSL, true));
    assertThatThrownBy(() -> await(source.builder().build().attachOperation()))
        .hasMessageContaining("SSL takes effect only with the factory");
  }

  @Test
  void anAttachedSessionShowsTheServersSettings() {
    Map<String, String> zone = Map.of("TimeZone", "Europe/Oslo");
    Session session =
        open(builder().sessionProperty(PenstockSessionProperty.SERVER_SETTINGS, zone))
            .builder()
            .build();
    await(session.attachOperation());
    assertThat(session.getProperties())
        .containsKeys(PgSessionDbProperty.values())
        .doesNotContainKeys(AdbaSessionProperty.PASSWORD, Shown.Reader.SERVER_REPORT)
        .containsEntry(PgSessionDbProperty.TIMEZONE, "Europe/Oslo")
        .containsEntry(PgSessionDbProperty.CLIENT_ENCODING, UTF_8)
        .containsEntry(PgSessionDbProperty.SESSION_AUTHORIZATION, SERVER.user())
        .containsEntry(PgSessionDbProperty.SERVER_VERSION, text(session, "show server_version"));
  }

  @Test
  void lookupIgnoresCase() {
    assertThat(PgSessionProperty.lookup("application_name")).isSameAs(APPLICATION_NAME);
    assertThat(PgSessionProperty.lookup("user")).isSameAs(AdbaSessionProperty.USER);
    assertThat(PgSessionDbProperty.lookup("TimeZone")).isSameAs(PgSessionDbProperty.TIMEZONE);
    assertThatIllegalArgumentException().isThrownBy(() -> PgSessionProperty.lookup("nothing"));
    assertThatIllegalArgumentException().isThrownBy(() -> PgSessionDbProperty.lookup("nothing"));
  }

  @Test
  void mistakesAreRefused() {
    DataSource.Builder builder = builder().sessionProperty(SSL, true);
    assertThatIllegalArgumentException().isThrownBy(() -> builder.sessionProperty(SSL, false));
    assertThatIllegalArgumentException().isThrownBy(() -> builder.sessionProperty(PORT, "5432"));
    assertThatIllegalArgumentException().isThrownBy(() -> builder.sessionProperty(PORT, -1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.sessionProperty(PgSessionDbProperty.TIMEZONE, "UTC"))
        .withMessageContaining("SERVER_SETTINGS");
    DataSource source = open(builder);
    assertThatIllegalArgumentException().isThrownBy(() -> source.builder().property(SSL, false));
    assertThatIllegalStateException().isThrownBy(() -> builder.sessionProperty(PORT, 1));
    for (String query : List.of("?ssl=maybe", "?sls=true", "?login_timeout=x&connect_timeout=1")) {
      assertThatIllegalArgumentException().isThrownBy(builder(SERVER).url(URL + query)::build);
    }
  }
}
