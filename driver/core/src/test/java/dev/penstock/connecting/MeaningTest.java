package dev.penstock.connecting;

import static dev.penstock.config.PenstockSessionProperty.APPLICATION_NAME;
import static dev.penstock.config.PenstockSessionProperty.CONNECTION_OPTIONS;
import static dev.penstock.config.PenstockSessionProperty.ENVIRONMENT;
import static dev.penstock.connecting.Parsed.connection;
import static dev.penstock.connecting.Parsed.settings;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static jdk.incubator.sql2.AdbaDataSourceProperty.MAX_RESOURCES;
import static jdk.incubator.sql2.AdbaSessionProperty.URL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.net.ConnectionSettings;
import dev.penstock.internal.net.Host;
import dev.penstock.internal.net.TcpOptions;
import dev.penstock.internal.net.Tls;
import dev.penstock.internal.settings.SessionSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing here connects. */
class MeaningTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          postgresql://[::1]:6000/db | host=::1 port=6000 dbname=db
          postgresql://[fe80::1%25eth0],b:2,%2Frun | host=fe80::1%eth0,b,/run port=5432,2,5432
          postgresql://a,b?port=7 | host=a,b port=7,7
          postgresql://me@server:p@ss@h | host=h user=me@server password=p@ss
          jdbc:postgresql:my+db?user=a+b | host=localhost dbname='my db' user='a b'
          jdbc:postgresql:/ | host=localhost
          host=h krbsrvname=postgres gsslib=gssapi | host=h
          host=h fallback_application_name=spare | host=h application_name=spare
          jdbc:postgresql://a:1,b:2/?targetServerType=primary&loadBalanceHosts=true | host=a,b port=1,2 target_session_attrs=read-write load_balance_hosts=random
          jdbc:postgresql://h/?targetServerType=preferSecondary | host=h target_session_attrs=prefer-standby
          jdbc:postgresql://h/?targetServerType=primary&readOnly=true | host=h target_session_attrs=primary read_only=on
          jdbc:postgresql://h/?ssl | host=h sslmode=verify-full
          jdbc:postgresql://h/?ssl=false | host=h
          jdbc:postgresql://h/?sslmode=verify-ca&ssl=true | host=h sslmode=verify-ca
          postgresql://h?sslmode=verify-full&ssl=true | host=h sslmode=verify-full
          host=h sslrootcert=system | host=h sslrootcert=system sslmode=verify-full
          jdbc:postgresql://h/?socketTimeout=30&loginTimeout=2.5 | host=h network_timeout=30000 connect_timeout=2500ms
          jdbc:postgresql://h/?connectTimeout=3&loginTimeout=9&tcpKeepAlive=false | host=h connect_timeout=3 keepalives=0
          jdbc:postgresql://h/?prepareThreshold=0&ApplicationName=x | host=h statement_cache_size=0 application_name=x
          jdbc:postgresql://h/?prepareThreshold=5&reWriteBatchedInserts=true&stringtype=unspecified&gssEncMode=prefer | host=h
          jdbc:postgresql://h/?channelBinding=require&requireAuth=md5&sslNegotiation=direct&ssl=true | host=h channel_binding=require require_auth=md5 sslnegotiation=direct sslmode=verify-full
          # As hosting providers and Prisma write them.
          postgresql://me:pw@ep-a-1.neon.example/db?sslmode=require&channel_binding=require&options=endpoint%3Dep-a-1 | host=ep-a-1.neon.example user=me password=pw dbname=db sslmode=require channel_binding=require options=endpoint=ep-a-1
          postgres://postgres.ref:pw@pooler.supabase.example:6543/postgres?pgbouncer=true&connection_limit=1&supa=base-pooler.x | host=pooler.supabase.example port=6543 user=postgres.ref password=pw dbname=postgres transaction_pooling=true
          host=a.rds.example port=5432 user=me sslmode=verify-full sslrootcert=./global-bundle.pem | postgres://me@a.rds.example?sslmode=verify-full&sslrootcert=./global-bundle.pem
          jdbc:postgresql://s.azure.example:5432/db?user=me@s&password=pw&sslmode=require | host=s.azure.example dbname=db user=me@s password=pw sslmode=require
          postgresql://me:pw@/db?host=/cloudsql/project:region:instance | host=/cloudsql/project:region:instance user=me password=pw dbname=db
          postgresql://h/db?schema=Mine&socket_timeout=5 | host=h dbname=db currentSchema="Mine" network_timeout=5s
          """)
  void bothMeanTheSame(String one, String other) {
    assertThat(connection(one))
        .usingRecursiveComparison()
        .ignoringFields("credentials.passwords.password.origin", "types")
        .isEqualTo(connection(other));
  }

  @Test
  void valuesArriveInTheirUnits() {
    SessionSettings settings =
        settings(
            "postgresql://[::1]:6000/db?connect_timeout=3&network_timeout=250&heartbeat=2min"
                + "&pool_timeout=4&connection_limit=5&currentSchema=a,b"
                + "&sendBufferSize=65536&receive_buffer_size=32768&cancelSignalTimeout=7&keepalives_idle=30&keepalives_interval=5&keepalives_count=2");
    ConnectionSettings connection = settings.connection();
    assertThat(connection.route().hosts()).containsExactly(new Host("::1", null, 6000));
    assertThat(connection.route().connectTimeout()).isEqualTo(ofSeconds(3));
    assertThat(connection.route().tcp()).isEqualTo(new TcpOptions(65536, 32768, true, 30, 5, 2));
    assertThat(connection.route().cancelTimeout()).hasSeconds(7);
    assertThat(connection.networkTimeout()).isEqualTo(ofMillis(250));
    assertThat(connection.startup()).containsEntry("search_path", "a,b");
    assertThat(settings.heartbeat()).isEqualTo(ofSeconds(120));
    assertThat(settings.acquireTimeout()).isEqualTo(ofSeconds(4));
    assertThat(settings.dataSourceOptions()).isEqualTo(Map.of(MAX_RESOURCES, 5));
  }

  @Test
  void keepaliveFindsADeadLinkWithinTwoMinutes() {
    assertThat(connection("host=h").route().tcp()).isEqualTo(new TcpOptions(0, 0, true, 60, 10, 6));
  }

  @Test
  void thePoolCanTellWhichConnectionsAreAlike() {
    String string = "host=h password=a sslmode=verify-full sslrootcert=r ";
    assertThat(connection(string))
        .isEqualTo(connection(string))
        .hasSameHashCodeAs(connection(string))
        .isNotEqualTo(connection(string + "password=b"))
        .isNotEqualTo(connection(string + "sslmode=verify-ca"))
        .isNotEqualTo(connection(string + "sslrootcert=s"));
  }

  @Test
  void aTransactionPoolerIsToldOnlyWhatItKnowsAtLogin() {
    ConnectionSettings connection =
        connection(
            "host=h dbname=db pgbouncer=true read_only=true current_schema=mine options="
                + "'-c TimeZone=UTC -csearch_path=lost --work-mem=7MB -c app.motto=a\\\\ b'");
    assertThat(connection.startup())
        .isEqualTo(Map.of("database", "db", "application_name", "Penstock", "timezone", "UTC"));
    assertThat(connection.pooler().settings())
        .isEqualTo(
            Map.of(
                "default_transaction_read_only", "on",
                "search_path", "mine",
                "work_mem", "7MB",
                "app.motto", "a b"));
    assertThat(connection.statementCacheSize()).isZero();
    assertThat(connection("host=h pgbouncer=true statement_cache_size=9").statementCacheSize())
        .isEqualTo(9);
  }

  @Test
  void defaultsBeatVariablesAndLoseToTheUrlWhichLosesToTheBuilder() {
    var variables = Map.of("PGAPPNAME", "variable", "PGUSER", "variable", "PGSSLMODE", "disable");
    var defaults = Map.of("sslmode", "require", "port", "1", "dbname", "default");
    ConnectionSettings connection =
        new SessionSettings(
                Map.of(APPLICATION_NAME, "default", CONNECTION_OPTIONS, defaults),
                Map.of(
                    URL,
                    "postgresql://url:2/url",
                    CONNECTION_OPTIONS,
                    Map.of("host", "builder"),
                    ENVIRONMENT,
                    variables),
                true)
            .connection();
    assertThat(connection).hasToString("builder:2/url");
    assertThat(connection.credentials().user()).isEqualTo("variable");
    assertThat(connection.startup()).containsEntry("application_name", "default");
    assertThat(connection.tls().mode()).isEqualTo(Tls.Mode.REQUIRE);
  }

  @Test
  void withNoHostASocketInAUsualFolderIsPreferredAndCountsAsLocalhost(@TempDir Path home)
      throws IOException {
    // Holding the port keeps any real server from wanting this socket's name.
    try (var reserved = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      int port = reserved.getLocalPort();
      assertThat(connection("port=" + port).route().hosts())
          .containsExactly(new Host("localhost", null, port));
      Path socket = Files.createFile(Path.of("/tmp/.s.PGSQL." + port));
      try {
        assertThat(connection("port=" + port).route().hosts())
            .containsExactly(new Host("/tmp", null, port));
        assertThat(connection("jdbc:postgresql:db?port=" + port).route().hosts())
            .containsExactly(new Host("localhost", null, port));
      } finally {
        Files.delete(socket);
      }
    }
    Path file = Files.writeString(home.resolve("passwords"), "localhost:*:*:*:a\n::1:*:*:*:b");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    var passwords = connection("host=h passfile=" + file).credentials().passwords();
    assertThat(passwords.find(new Host("/tmp", null, 1)).text()).isEqualTo("a");
    assertThat(passwords.find(new Host("::1", null, 1)).text()).isEqualTo("b");
    assertThat(passwords.find(new Host("/elsewhere", null, 1))).isNull();
  }
}
