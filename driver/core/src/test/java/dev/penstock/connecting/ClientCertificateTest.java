package dev.penstock.connecting;

import static dev.penstock.config.PenstockSessionProperty.ENVIRONMENT;
import static dev.penstock.connecting.Servers.APP;
import static dev.penstock.connecting.Servers.AUTHORITY;
import static dev.penstock.connecting.Servers.CLIENT;
import static dev.penstock.connecting.Servers.builder;
import static dev.penstock.connecting.Servers.refusal;
import static dev.penstock.connecting.Servers.transport;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.bouncycastle.openssl.PKCS8Generator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientCertificateTest {
  private static final String BY_CERT = APP + "user=by_cert sslmode=require ";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"RSA", "EC", "Ed25519"})
  void everyFormOfKeyLogsIn(String algorithm) throws Exception {
    Identity client = Identity.named("by_cert").keyAlgorithm(algorithm).signedBy(AUTHORITY);
    for (Path key :
        new Path[] {
          client.keyFile(),
          write("traditional", Encodings.traditional(client)),
          write("aes128", Encodings.traditional(client, "AES-128-CBC", "open")),
          write("aes256", Encodings.traditional(client, "AES-256-CBC", "open")),
          write("des3", Encodings.traditional(client, "DES-EDE3-CBC", "open")),
          write("pkcs8", Encodings.encryptedPkcs8(client, "open")),
          write("pkcs8-des3", Encodings.encryptedPkcs8(client, PKCS8Generator.DES3_CBC, "open")),
          write(
              "pkcs8-old", Encodings.encryptedPkcs8(client, PKCS8Generator.PBE_SHA1_3DES, "open")),
          Files.write(folder.resolve("key.pk8"), client.key().getEncoded())
        }) {
      assertThat(transport(with(client.certificateFile(), key) + "sslpassword=open"))
          .isEqualTo("tls");
    }
  }

  @Test
  void aKeyStoreNeedsNoCertificateFile() throws Exception {
    Path store = Files.write(folder.resolve("client.p12"), Encodings.pkcs12(CLIENT, "open"));
    assertThat(transport(BY_CERT + "sslpassword=open sslkey=" + store)).isEqualTo("tls");
    assertThat(refusal(BY_CERT + "sslpassword=hunter2 sslkey=" + store, "08001"))
        .contains("client.p12", "sslpassword")
        .doesNotContain("hunter2");
  }

  @Test
  void oneFileMayHoldTheKeyAndAChainWithWindowsLineEnds() throws IOException {
    Identity middle = Identity.named("Middle CA").authority().signedBy(AUTHORITY);
    Identity client = Identity.named("by_cert").signedBy(middle);
    String text = Files.readString(client.keyFile()) + Files.readString(client.certificateFile());
    Path both = write("both", "\ufeff" + text.replace("\n", "\r\n"));
    assertThat(transport(with(both, both))).isEqualTo("tls");
  }

  @Test
  void pgjdbcsDefaultKeyIsFound() throws IOException {
    Path files = Files.createDirectory(folder.resolve(".postgresql"));
    Files.copy(CLIENT.certificateFile(), files.resolve("postgresql.crt"));
    Files.write(files.resolve("postgresql.pk8"), CLIENT.key().getEncoded());
    assertThat(transport(builder(BY_CERT).property(ENVIRONMENT, Map.of("HOME", folder.toString()))))
        .isEqualTo("tls");
  }

  @Test
  void sslcertmodeHoldsItBack() {
    String string = with(CLIENT.certificateFile(), CLIENT.keyFile()) + "sslcertmode=disable";
    assertThat(refusal(string, "28000")).contains("client certificate");
  }

  @Test
  void aBadKeyIsNamedWithItsCure() throws IOException {
    Path certificate = CLIENT.certificateFile();
    Path locked = write("locked", Encodings.encryptedPkcs8(CLIENT, "open"));
    assertThat(refusal(with(certificate, locked), "08001"))
        .contains(locked + " is encrypted", "sslpassword");
    assertThat(refusal(with(certificate, locked) + "sslpassword=hunter2", "08001"))
        .contains("cannot be decrypted")
        .doesNotContain("hunter2");
    assertThat(refusal(with(certificate, AUTHORITY.keyFile()), "08001"))
        .contains("does not belong to the certificate");
    assertThat(refusal(with(certificate, certificate), "08001")).contains("holds no private key");
    assertThat(refusal(with(certificate, folder.resolve("none")), "08001"))
        .contains("has no private key at " + folder);
    assertThat(refusal(with(certificate, folder), "08001")).contains("cannot be read");
  }

  @Test
  void oneThatTheServerDistrustsIsAFailureOfTls() {
    Identity forged = Identity.named("by_cert").signedBy(Servers.STRANGER);
    assertThat(refusal(with(forged.certificateFile(), forged.keyFile()), "08001"))
        .containsAnyOf("unknown_ca", "closed the connection", "reset");
  }

  private static String with(Path certificate, Path key) {
    return BY_CERT + "sslcert=%s sslkey=%s ".formatted(certificate, key);
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
