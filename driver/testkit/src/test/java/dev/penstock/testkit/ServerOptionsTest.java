package dev.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.security.cert.CertificateExpiredException;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class ServerOptionsTest {
  private static final Identity ROOT = Identity.named("root").authority().selfSigned();
  private static final Identity MIDDLE = Identity.named("middle").authority().signedBy(ROOT);

  @AutoClose
  private static final PostgresServer SERVER =
      PostgresServer.start(
          new ServerOptions()
              .tls(Identity.named("db").alternativeNames("localhost").signedBy(MIDDLE))
              .clientAuthority(ROOT)
              .hba("hostssl template1 all all cert")
              .unixSocket());

  @ParameterizedTest
  @ValueSource(strings = {"EC", "RSA", "Ed25519"})
  void psqlVerifiesTheServerAndLogsInByCertificate(String algorithm) {
    Identity client = Identity.named(SERVER.user()).keyAlgorithm(algorithm).signedBy(ROOT);
    Map<String, String> files =
        Map.of(
            "PGSSLROOTCERT", ROOT.certificateFile().toString(),
            "PGSSLCERT", client.certificateFile().toString(),
            "PGSSLKEY", client.keyFile().toString());
    String target =
        "host=localhost port=%s user=%s dbname=template1 sslmode=verify-full"
            .formatted(SERVER.port(), SERVER.user());
    assertThat(Psql.run(target, files, "select client_dn from pg_stat_ssl where ssl"))
        .extracting(Psql::errors, Psql::output)
        .containsExactly("", "/CN=penstock");
  }

  @Test
  void psqlReportsAFailure() {
    Psql outcome =
        Psql.run(SERVER.url() + "?dbname=template1&sslmode=require", Map.of(), "select 1");
    assertThat(outcome.succeeded()).isFalse();
    assertThat(outcome.errors()).contains("requires a valid client certificate");
  }

  @Test
  void listensOnAUnixSocket() {
    String url = SERVER.url() + "?host=" + SERVER.socketFolder();
    assertThat(Psql.run(url, Map.of(), "select inet_server_addr() is null"))
        .isEqualTo(new Psql(true, "t", ""));
  }

  @Test
  void aChangedSettingIsInForceAtOnce() throws Exception {
    SERVER.configure(Map.of("work_mem", "7MB"));
    assertThat(PostgresServerTest.query(SERVER, "show work_mem")).isEqualTo("7MB");
  }

  @Test
  void aCertificateCanBeExpired() {
    Identity old = Identity.named("old").expired().signedBy(ROOT);
    assertThatThrownBy(old.certificate()::checkValidity)
        .isInstanceOf(CertificateExpiredException.class);
  }
}
