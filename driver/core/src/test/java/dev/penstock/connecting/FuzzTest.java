package dev.penstock.connecting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.net.ConnectionSettings;
import dev.penstock.internal.net.Host;
import dev.penstock.internal.net.Tls;
import dev.penstock.testkit.Identity;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Damaged input is either understood or refused in the driver's own words. Nothing connects. */
class FuzzTest {
  private static final Host HOST = new Host("h", null, 1);
  private static final String LETTERS = ":/@?&=%,[]'\\ \t#*+-_.!;019afz\u00e9\u00bd";

  private final Random random = new Random(1);

  @TempDir Path folder;

  @Test
  void damagedStringsAreRefusedWithoutThePassword() {
    List<String> seeds =
        List.of(
            "postgresql://me:hunter2@a:1,[::1]:2/db?sslmode=require&connect_timeout=3",
            "jdbc:postgresql://h/db?user=me&password=hunter2&ssl=true&socketTimeout=1",
            "host=h port=1 password='hunter2' require_auth=!md5 pgbouncer=1 options=-ca=b");
    int refused = 0;
    for (int i = 0; i < 9_000; i++) {
      String string = damage(seeds.get(i % seeds.size()));
      try {
        assertThat(Parsed.connection(string).route().hosts()).isNotEmpty();
      } catch (IllegalArgumentException e) {
        refused++;
        assertThat(e).as(string).isExactlyInstanceOf(IllegalArgumentException.class);
        assertThat(e.getMessage()).as(string).endsWith(e.getMessage().endsWith("?") ? "?" : ".");
        assertThat(e.getMessage()).as(string).doesNotContain("hunter2");
      }
    }
    assertThat(refused).isBetween(1_000, 8_500);
  }

  @Test
  void anyPasswordSurvivesEachFormsEscaping() throws IOException {
    Path file = Servers.writePrivately(folder.resolve("passwords"), "");
    for (int i = 0; i < 500; i++) {
      String password = letters(1 + random.nextInt(12));
      String encoded = URLEncoder.encode(password, UTF_8);
      Files.writeString(file, "h:1:*:*:" + password.replaceAll("[:\\\\]", "\\\\$0") + "\n");
      for (String string :
          List.of(
              "postgres://me:" + encoded.replace("+", "%20") + "@h",
              "jdbc:postgresql://h/?password=" + encoded,
              "host=h password='" + password.replaceAll("['\\\\]", "\\\\$0") + "'",
              "host=h password=" + password.replaceAll("['\\\\\\s]", "\\\\$0"),
              "host=h passfile=" + file)) {
        assertThat(passwordOf(Parsed.connection(string))).as(string).isEqualTo(password);
      }
    }
  }

  @Test
  void veryLongValuesOverflowNoStack() {
    String password = "a\\'".repeat(100_000);
    assertThat(passwordOf(Parsed.connection("host=h password='" + password + "'")))
        .hasSize(200_000);
    assertThat(passwordOf(Parsed.connection("postgres://me:" + password + "@h"))).hasSize(300_000);
  }

  private static String passwordOf(ConnectionSettings connection) {
    var password = connection.credentials().passwords().find(HOST);
    return password == null ? null : password.text();
  }

  @Test
  void aDamagedPasswordFileGivesPartOfItselfOrNothing() throws IOException {
    Path file = Servers.writePrivately(folder.resolve("passwords"), "");
    ConnectionSettings connection = Parsed.connection("host=h user=me passfile=" + file);
    for (int i = 0; i < 1_000; i++) {
      String text = damage("# note\nx:1:*:me:a\\:b\nh:1:me:*:c\\\\\n");
      Files.writeString(file, text);
      String password = passwordOf(connection);
      if (password != null) {
        assertThat(text.replace("\\", "")).contains(password.replace("\\", ""));
      }
    }
  }

  @Test
  void aDamagedServiceFileIsRefusedWithoutThePassword() throws IOException {
    Path file = folder.resolve("services");
    for (int i = 0; i < 1_000; i++) {
      String text = damage("[a]\nport=1\n[b]\n# note\nhost=h\npassword=hunter2\nsslmode=require\n");
      Files.writeString(file, text);
      try {
        Parsed.settings("service=b", Map.of("PGSERVICEFILE", file.toString()));
      } catch (IllegalArgumentException e) {
        assertThat(e).as(text).isExactlyInstanceOf(IllegalArgumentException.class);
        assertThat(e.getMessage()).as(text).doesNotContain("hunter2");
      }
    }
  }

  @Test
  void aDamagedCertificateKeyOrListIsRefusedByItsName() throws IOException {
    Identity client = Servers.CLIENT;
    String certificate = Files.readString(client.certificateFile());
    fuzzFile("sslrootcert", Files.readString(Servers.ROOT));
    fuzzFile("sslcrl", Encodings.revoking(client));
    fuzzFile("sslcert", certificate);
    fuzzFile("sslkey", Files.readString(client.keyFile()));
    fuzzFile("sslkey", Encodings.traditional(client));
    fuzzFile("sslkey", Encodings.encryptedPkcs8(client, "open"));
    fuzzFile("sslkey", Encodings.traditional(client, "AES-256-CBC", "open"));
    fuzzFile("sslkey", new String(client.key().getEncoded(), ISO_8859_1));
  }

  private void fuzzFile(String option, String seed) throws IOException {
    Path file = folder.resolve("file");
    Tls.Engines engines =
        Parsed.connection(
                "host=h sslpassword=open sslrootcert=%s sslcert=%s sslkey=%s %s=%s"
                    .formatted(
                        Servers.ROOT,
                        Servers.CLIENT.certificateFile(),
                        Servers.CLIENT.keyFile(),
                        option,
                        file))
            .tls()
            .engines();
    for (int i = 0; i < 60; i++) {
      Files.write(file, damage(seed).getBytes(ISO_8859_1));
      try {
        assertThat(engines.prepare(HOST).get().getUseClientMode()).isTrue();
      } catch (IOException e) {
        assertThat(e).hasMessageStartingWith("the ssl");
      }
    }
  }

  private String damage(String seed) {
    var text = new StringBuilder(seed);
    for (int edits = 1 + random.nextInt(3); edits > 0 && !text.isEmpty(); edits--) {
      int at = random.nextInt(text.length());
      switch (random.nextInt(8)) {
        case 0 -> text.setLength(at);
        case 1, 2 -> text.delete(at, at + 1 + random.nextInt(4));
        case 3, 4 -> text.insert(at, letters(1 + random.nextInt(2)));
        case 5 -> text.setCharAt(at, (char) random.nextInt(256));
        default -> text.replace(at, at + 1, letters(1));
      }
    }
    return text.toString();
  }

  private String letters(int count) {
    var text = new StringBuilder();
    random.ints(count, 0, LETTERS.length()).forEach(index -> text.append(LETTERS.charAt(index)));
    return text.toString();
  }
}
