package dev.penstock.connecting;

import static dev.penstock.config.PenstockSessionProperty.ENVIRONMENT;
import static dev.penstock.connecting.Servers.APP;
import static dev.penstock.connecting.Servers.AUTHORITY;
import static dev.penstock.connecting.Servers.ROOT;
import static dev.penstock.connecting.Servers.SECURE;
import static dev.penstock.connecting.Servers.SERVER;
import static dev.penstock.connecting.Servers.STRANGER;
import static dev.penstock.connecting.Servers.builder;
import static dev.penstock.connecting.Servers.refusal;
import static dev.penstock.connecting.Servers.transport;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.penstock.api.Database;
import dev.penstock.testkit.Identity;
import dev.penstock.testkit.IdentityBuilder;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.ScriptedConnection;
import dev.penstock.testkit.ScriptedServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What psql 15 cannot be asked about, and the wording of failures. */
class TlsTest {
  private static final String VERIFIED = APP + "sslmode=verify-full sslrootcert=" + ROOT + " ";
  private static final String ELSEWHERE = "host=other.test hostaddr=127.0.0.1 ";

  @TempDir Path folder;

  @Test
  void failuresNameTheCauseAndTheCure() {
    assertThat(refusal(VERIFIED + ELSEWHERE, "08001"))
        .startsWith("TLS with other.test:" + SECURE.port() + " failed: ")
        .contains("is for [db.test, *.wild.test, 127.0.0.1], not for \"other.test\"");
    assertThat(refusal(VERIFIED + "sslrootcert=" + STRANGER.certificateFile(), "08001"))
        .contains("issued by \"CN=Test CA\", is not trusted by the sslrootcert file");
    assertThat(refusal(APP + "sslmode=verify-ca", "08001"))
        .contains("no root certificate", "sslrootcert=system");
    assertThat(refusal(VERIFIED + "sslrootcert=" + SERVER.certificateFile(), "08001"))
        .contains("holds no root certificate");
    assertThat(refusal(PostgresServer.shared().url() + "?sslmode=require", "08001"))
        .contains("does not offer TLS");
  }

  @Test
  void systemRootsAreJavasTrustStore() {
    assertThat(refusal(APP + "sslrootcert=system", "08001")).contains("Java's trust store");
  }

  @Test
  void pgjdbcsSslVerifiesUnlessItsFactorySaysOtherwise() {
    String url =
        "jdbc:postgresql://127.0.0.1:%d/shop?user=app&password=secret&ssl=true"
            .formatted(SECURE.port());
    String factory = "&sslfactory=org.postgresql.ssl.";
    assertThat(refusal(url, "08001")).contains("no root certificate");
    assertThat(transport(url + "&sslrootcert=" + ROOT)).isEqualTo("tls");
    assertThat(transport(url + factory + "NonValidatingFactory")).isEqualTo("tls");
    assertThat(refusal(url + factory + "DefaultJavaSSLFactory", "08001")).contains("PKIX");
  }

  @Test
  void revocationListsThatWereAskedForAreNeverSkipped() throws IOException {
    assertThat(refusal(VERIFIED + "sslcrl=" + folder.resolve("none"), "08001"))
        .contains("no revocation list");
    Files.writeString(folder.resolve("0a1b2c3d.r0"), Encodings.revoking(SERVER));
    assertThat(refusal(VERIFIED + "sslcrldir=" + folder, "08001")).contains("revoked");
    assertThat(refusal(APP + "sslmode=require sslcrldir=" + folder, "08001"))
        .contains("need a file of root certificates");

    Servers.writePrivately(folder.resolve(".postgresql/root.crl"), Encodings.revoking(SERVER));
    var home = Map.of("HOME", folder.toString());
    assertThat(refusal(builder(VERIFIED).property(ENVIRONMENT, home), "08001")).contains("revoked");
  }

  @Test
  void aChangedFileCountsFromTheNextConnection() throws IOException {
    Path root = Files.copy(STRANGER.certificateFile(), folder.resolve("root"));
    try (Database db = builder(VERIFIED + "sslrootcert=" + root).build()) {
      assertFails(db.sql("select 1").count(), "08001");
      Files.copy(ROOT, root, REPLACE_EXISTING);
      eventually(() -> assertThat(await(db.sql("select 1").one(Integer.class))).isOne());
    }
  }

  @Test
  void ownContextRequiresTlsAndTheRightNameUnlessSslmodeSaysOtherwise() throws Exception {
    SSLContext context = ownContext();
    String plain = PostgresServer.shared().url();
    assertThat(transport(builder(APP + "user=by_cert").sslContext(context))).isEqualTo("tls");
    assertThat(refusal(builder(APP + ELSEWHERE).sslContext(context), "08001"))
        .contains("other.test");
    assertThat(transport(builder(APP + ELSEWHERE + "sslmode=verify-ca").sslContext(context)))
        .isEqualTo("tls");
    var weakening = Map.of("PGSSLMODE", "disable");
    assertThat(
            refusal(builder(plain).sslContext(context).property(ENVIRONMENT, weakening), "08001"))
        .contains("does not offer TLS");
    assertThat(transport(builder(plain).sslContext(context).option("sslmode", "prefer")))
        .isEqualTo("plain");
  }

  private static SSLContext ownContext() throws Exception {
    var keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(Encodings.keyStore(Servers.CLIENT, "open"), "open".toCharArray());
    KeyStore roots = KeyStore.getInstance("PKCS12");
    roots.load(null, null);
    roots.setCertificateEntry("root", AUTHORITY.certificate());
    var trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(roots);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }

  @Test
  void theCommonNameCountsOnlyWithoutAnAlternativeNameOfTheHostsKind() throws IOException {
    assertAccepted(issued(Identity.named("db.test")), "host=db.test");
    assertAccepted(issued(Identity.named("*.test").alternativeNames("10.0.0.1")), "host=db.test");
    assertAccepted(issued(Identity.named("127.0.0.1").alternativeNames("db.test")), "");
    assertAccepted(issued(Identity.named("x").alternativeNames("::1")), "host=0:0::0001");
    assertRefused(issued(Identity.named("127.0.0.1").alternativeNames("10.0.0.1")), "", "not for");
    assertRefused(issued(Identity.named("d*.test")), "host=db.test", "not for");
    assertRefused(issued(Identity.named("x,CN=db.test")), "host=db.test", "not for");
  }

  @Test
  void chainsEndAtARootAndMustBeInDate() throws IOException {
    IdentityBuilder local = Identity.named("127.0.0.1");
    Identity middle = Identity.named("Middle CA").authority().signedBy(AUTHORITY);
    Identity alone = local.selfSigned();
    assertAccepted(local.signedBy(middle), "");
    assertAccepted(alone, "sslrootcert=" + alone.certificateFile());
    assertRefused(local.signedBy(SERVER), "", "not trusted");
    assertRefused(issued(local.expired()), "", "expired at");
  }

  private static Identity issued(IdentityBuilder certificate) {
    return certificate.signedBy(AUTHORITY);
  }

  private static void assertAccepted(Identity identity, String options) throws IOException {
    try (var server = ScriptedServer.start(identity);
        Database db = verifying(server, options)) {
      var answer = db.sql("select 1").one(String.class);
      ScriptedConnection client = server.accept().logIn();
      client.expect("select 1").answer("1");
      assertThat(await(answer)).isEqualTo("1");
      assertThat(client.isEncrypted()).isTrue();
    }
  }

  private static void assertRefused(Identity identity, String options, String why)
      throws IOException {
    try (var server = ScriptedServer.start(identity);
        Database db = verifying(server, options)) {
      var answer = db.sql("select 1").count();
      assertThatIOException().isThrownBy(server::accept);
      assertThat(assertFails(answer, "08001")).hasMessageContaining(why);
    }
  }

  private static Database verifying(ScriptedServer server, String options) {
    return builder(VERIFIED + "hostaddr=127.0.0.1 port=" + server.port() + " " + options).build();
  }

  @Test
  void theHostsNameIsSentUnlessItIsAnAddressOrSslsniIsOff() throws IOException {
    assertThat(clientHello("host=my_db.test")).contains("my_db.test", "postgresql");
    assertThat(clientHello("host=db.test sslsni=0")).doesNotContain("db.test");
    assertThat(clientHello("")).doesNotContain("127.0.0.1");
  }

  private static String clientHello(String options) throws IOException {
    try (var server = ScriptedServer.start();
        Database db = verifying(server, options + " sslnegotiation=direct")) {
      var answer = db.sql("select 1").count();
      ScriptedConnection client = server.acceptRaw();
      byte[] hello = client.receiveBytes(ByteBuffer.wrap(client.receiveBytes(5)).getShort(3));
      client.hangUp();
      assertFails(answer, "08001");
      return new String(hello, ISO_8859_1);
    }
  }

  @Test
  void directNegotiationWorksFromPostgres17AndNeverFallsBack() throws IOException {
    String direct = VERIFIED + "sslnegotiation=direct";
    if (Integer.parseInt(Servers.ask(builder(APP), "show server_version_num")) >= 170_000) {
      assertThat(transport(direct)).isEqualTo("tls");
    } else {
      assertThat(refusal(direct, "08001")).contains("PostgreSQL 17");
    }
    assertAccepted(SERVER, "sslnegotiation=direct");
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgres", "direct"})
  void aCancelRequestIsEncryptedToo(String negotiation) throws IOException {
    try (var server = ScriptedServer.start(SERVER);
        Database db = verifying(server, "sslnegotiation=" + negotiation)) {
      var session = db.dataSource().getSession();
      var submission = session.operation("select 1").submit();
      ScriptedConnection client = server.accept().logIn();
      client.expect("select 1");
      submission.cancel();

      ScriptedConnection second = server.accept();
      assertThat(second.isCancelRequest()).isTrue();
      assertThat(second.isEncrypted()).isTrue();
      second.hangUp();
      client.hangUp();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRealServerHonoursACancelRequestOverTlsAndOverASocket(boolean tls) {
    String sleep = "select pg_sleep(60)";
    try (Database db = builder(tls ? VERIFIED : APP + "host=" + SECURE.socketFolder()).build()) {
      var submission = db.dataSource().getSession().operation(sleep).submit();
      var sleepers =
          "select count(*) from pg_stat_activity where query = $1 and wait_event = 'PgSleep'";
      eventually(() -> assertThat(await(db.sql(sleepers, sleep).one(Long.class))).isOne());
      submission.cancel();
      eventually(() -> assertThat(await(db.sql(sleepers, sleep).one(Long.class))).isZero());
    }
  }
}
