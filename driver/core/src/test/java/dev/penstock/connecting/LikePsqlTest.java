package dev.penstock.connecting;

import static dev.penstock.config.PenstockSessionProperty.ENVIRONMENT;
import static dev.penstock.connecting.Servers.SECURE;
import static dev.penstock.connecting.Servers.writePrivately;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.contract.Stages;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Psql;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.incubator.sql2.SqlException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each line of like-psql.txt must turn out the same in psql and in Penstock, and as it says. */
class LikePsqlTest {
  private static final String REFUSED = "refused";
  private static final String DESCRIBE =
      """
      select concat_ws(' ', current_user, current_database(),
        case when ssl then 'tls' when inet_server_addr() is null then 'socket' else 'plain' end,
        version, client_dn, inet_server_addr(),
        nullif(nullif(current_setting('application_name'), 'psql'), 'Penstock'),
        current_setting('search_path'), current_setting('statement_timeout'),
        current_setting('TimeZone'), current_setting('DateStyle'))
      from pg_stat_ssl where pid = pg_backend_pid()
      """;

  private static final Map<String, Object> names = new HashMap<>();
  private static final Socket notListening = new Socket();

  @BeforeAll
  static void setUp(@TempDir Path files) throws IOException {
    notListening.bind(new InetSocketAddress("127.0.0.1", 0));
    PostgresServer plain = PostgresServer.shared();
    int port = SECURE.port();
    names.put("app", Servers.APP);
    names.put("at", "127.0.0.1:" + port);
    names.put("port", port);
    names.put("dead", notListening.getLocalPort());
    names.put("plain", plain.url());
    names.put("socket", SECURE.socketFolder());
    names.put("encodedSocket", URLEncoder.encode(SECURE.socketFolder().toString(), UTF_8));
    names.put("root", Servers.ROOT);
    names.put("stranger", Servers.STRANGER.certificateFile());
    names.put("cert", Servers.CLIENT.certificateFile());
    names.put("key", Servers.CLIENT.keyFile());
    names.put("files", files);

    String passwords =
        """
        # a comment
        127.0.0.1:1:*:app:wrong
        127.0.0.1:%d:shop:app:secret:ignored
        db.test:*:*:only_tls:secret\r
        *:*:*:colon:a\\:b\\\\c
        *:*:*:spaced:two words\s
        *:*:app:*:secret
        *:*:*:*:wrong
        """
            .formatted(port);
    writePrivately(files.resolve("passwords/.pgpass"), passwords);
    Files.setPosixFilePermissions(
        writePrivately(files.resolve("open/.pgpass"), passwords),
        PosixFilePermissions.fromString("rw-r-----"));
    String services =
        """
        [other]
        not a pair
        [shop]
          # a comment
          host=127.0.0.1
        port=%d
        dbname=shop
        dbname=app
        user=app
        password=secret

        [broken]
        port = 1
        """
            .formatted(port);
    writePrivately(files.resolve("services/.pg_service.conf"), services);
    writePrivately(files.resolve("etc/pg_service.conf"), services.replace("=shop", "=postgres"));
    copy("stranger", files.resolve("distrustful/.postgresql/root.crt"));
    copy("root", files.resolve("certified/.postgresql/root.crt"));
    copy("cert", files.resolve("certified/.postgresql/postgresql.crt"));
    copy("key", files.resolve("certified/.postgresql/postgresql.key"));
    Files.writeString(files.resolve("bundle"), read("stranger") + "a remark\n" + read("root"));
    Files.writeString(files.resolve("revokes-server"), Encodings.revoking(Servers.SERVER));
    Files.writeString(files.resolve("revokes-client"), Encodings.revoking(Servers.CLIENT));
    writePrivately(files.resolve("locked.key"), Encodings.encryptedPkcs8(Servers.CLIENT, "open"));
  }

  private static String read(String name) throws IOException {
    return Files.readString((Path) names.get(name));
  }

  private static void copy(String name, Path target) throws IOException {
    writePrivately(target, read(name));
  }

  @AfterAll
  static void release() throws IOException {
    notListening.close();
  }

  static Stream<String> lines() throws IOException {
    return Files.readAllLines(Path.of("src/test/resources/like-psql.txt")).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .filter(line -> Servers.HAS_IPV6 || !line.contains("::1"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("lines")
  void sameOutcome(String line) {
    String[] columns = fill(line).split("\\|", -1);
    String string = columns[1].strip();
    // What a line leaves out must never lead to a server that happens to run on this machine.
    var environment =
        new HashMap<>(Map.of("PGHOST", "127.0.0.1", "PGPORT", names.get("dead").toString()));
    for (int i = 2; i < columns.length; i++) {
      String[] variable = columns[i].strip().split("=", 2);
      environment.put(variable[0], variable[1]);
    }

    Psql psql = Psql.run(string, environment, DESCRIBE);
    String reference = psql.succeeded() ? psql.output() : REFUSED;
    assertThat(reference).as("psql, for %s: %s", line, psql.errors()).contains(columns[0].strip());
    assertThat(penstock(string, environment)).as(line).isEqualTo(reference);
  }

  private static String penstock(String string, Map<String, String> environment) {
    try (Database db = Servers.builder(string).property(ENVIRONMENT, environment).build()) {
      var answer = db.sql(DESCRIBE).one(String.class);
      return Stages.settle(answer) instanceof SqlException ? REFUSED : Stages.await(answer);
    } catch (IllegalArgumentException e) {
      return REFUSED;
    }
  }

  private static String fill(String line) {
    return Pattern.compile("\\{(\\w+)}")
        .matcher(line)
        .replaceAll(name -> Matcher.quoteReplacement(names.get(name.group(1)).toString()));
  }
}
