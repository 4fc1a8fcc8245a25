package dev.penstock.connecting;

import static dev.penstock.connecting.Parsed.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.config.PenstockSessionProperty;
import dev.penstock.internal.net.ConnectionSettings;
import dev.penstock.internal.settings.SessionSettings;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is refused before any connection is made, and in which words. */
class RefusalTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          sslmod=require | unknown option "sslmod" in the connection string. Did you mean sslmode?
          password=x sslmod=require | Did you mean sslmode?
          postgres://h?connect_timout=1 | Did you mean connect_timeout?
          Server=h;Database=d;User Id=me | semicolons
          host=h;port=1 | semicolons
          postgresql+asyncpg://h/d | start it with postgresql://
          username=me | Did you mean user?
          postgres://h?work_mem=1MB | use options=-c name=value
          sslmode=on | sslmode must be one of disable, allow, prefer, require, verify-ca, verify-full.
          connect_timeout=soon | connect_timeout must be a number of seconds
          heartbeat=-1 | heartbeat must be a number of milliseconds
          executor=x | executor cannot be given as text
          gssencmode=require | gssencmode is supported only as disable
          krbsrvname=other | Penstock has no GSSAPI or Kerberos
          logServerErrorDetail=false | logServerErrorDetail is supported only as true
          oauth_issuer=x | oauth_issuer is not supported
          replication=database | replication is supported only
          requirepeer=postgres | requirepeer is not supported
          tcp_user_timeout=1000 | use network_timeout
          client_encoding=LATIN1 | Penstock speaks UTF8
          min_protocol_version=3.2 | min_protocol_version is supported only as 3.0
          sslcertmode=require | sslcertmode=require is not supported
          sslfactory=com.example.Mine | sslfactory must be one of
          sslhostnameverifier=com.example.Mine | SSLContext
          sslaccept=strict | sslmode=verify-full
          targetServerType=preferPrimary | targetServerType must be one of
          jdbc:postgresql:///db?cloudSqlInstance=p:r:i | proxy
          sslnegotiation=direct | needs sslmode=require
          sslrootcert=system sslmode=verify-ca | needs sslmode=verify-full
          jdbc:postgresql://h/?ssl=true&sslmode=prefer | ssl asks for TLS, but sslmode does not
          require_auth=gss | gss and sspi are not supported
          require_auth=md5,!none | before every method or before none
          require_auth=md5,md5 | lists md5 twice
          user= sslmode=require | has a key without a value
          host=@abstract | abstract socket
          pgbouncer=true options=-S1 | may hold only -c name=value
          pgbouncer=true options=-cclient_encoding=LATIN1 | client_encoding
          """)
  void refusedByName(String string, String words) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> settings(string))
        .withMessageContaining(words);
  }

  @ParameterizedTest
  @CsvSource({
    "PGGSSENCMODE,require",
    "PGREQUIREPEER,postgres",
    "PGREQUIREAUTH,gss",
    "PGCLIENTENCODING,LATIN1",
    "PGSSLMINPROTOCOLVERSION,SSLv3",
    "PGPORT,none"
  })
  void aBadVariableIsNamed(String variable, String value) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> settings("host=h", Map.of(variable, value)))
        .withMessageStartingWith("In " + variable + ", ");
  }

  @Test
  void anOptionThatWouldHaveNoEffectIsRefused() throws Exception {
    SSLContext context = SSLContext.getDefault();
    for (String key : List.of("sslrootcert", "sslcrl", "sslcrldir", "sslcert", "sslkey")) {
      assertThatIllegalArgumentException()
          .isThrownBy(builder().sslContext(context).option(key, "file")::build)
          .withMessageContaining(key + " cannot apply");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(builder().option("max_resources", "1")::build)
        .withMessageContaining("belongs to the pool");
  }

  private static Database.Builder builder() {
    return Penstock.builder().url("host=h").property(PenstockSessionProperty.ENVIRONMENT, Map.of());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgres://me:hunter2",
        "postgres://me:hunter2/db",
        "postgres://me:12/hunter2@h/db",
        "postgres://me:12?hunter2=x@h/db",
        "postgres://me:x@y/hunter2@h/db",
        "postgres://me:hunter2@h/db?sslmode=hunter2",
        "postgres://h/db?password=x&hunter2",
        "postgres://h/db?sslpassword=x&hunter2=y",
        "postgres://h/db?pasword=hunter2",
        "postgres://h/db?user=me?password=hunter2",
        "postgres://h/db&password=hunter2",
        "postgres://h;password=hunter2",
        "postgres:/me:hunter2@h/db?a=b",
        "postgres//me:hunter2@h",
        " postgres://me:hunter2@h",
        "\"postgres://me:hunter2@h\"",
        "DATABASE_URL=postgres://me:hunter2@h",
        "mysql://me:hunter2@h/db?a=b",
        "jdbc:postgresql:me:hunter2@h",
        "host=me:hunter2@h",
        "dbname=postgres://me:hunter2@h",
        "user= password=hunter2",
        "password=x hunter2",
        "password=x hunter2=y",
        "password='hunter2",
        "password=hunter2\0",
        "Host=h;Password=hunter2",
        "oauth_client_secret=hunter2",
        "sslkey='-----BEGIN PRIVATE KEY----- hunter2'"
      })
  void aMalformedStringShowsNoPassword(String string) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> settings(string))
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgres://me:hunter2@h/db",
        "postgres://me:x@hunter2@h/db",
        "postgres://me:x?hunter2@h/db",
        "jdbc:postgresql:db?PASSWORD=hunter2&ssl_password=hunter2&pass%77ord=hunter2",
        "host=h password='x hunter2' sslpassword = hunter2",
        "host=h options=-capp.password=hunter2"
      })
  void nothingThatIsShownHoldsThePassword(String string) {
    SessionSettings settings = settings(string, Map.of("PGPASSWORD", "hunter2"));
    ConnectionSettings connection = settings.connection();
    assertThat(List.of(settings.visible(), connection, connection.credentials(), connection.tls()))
        .asString()
        .doesNotContain("hunter2");
  }
}
