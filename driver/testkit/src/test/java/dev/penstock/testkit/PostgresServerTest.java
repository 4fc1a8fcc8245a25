package dev.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class PostgresServerTest {
  private final PostgresServer shared = PostgresServer.shared();

  @Test
  void isAFastUtf8ServerOnLoopbackWithAScramSuperuser() throws SQLException {
    assertThat(PostgresServer.shared()).isSameAs(shared);
    assertThat(query(shared, "show server_encoding")).isEqualTo("UTF8");
    assertThat(query(shared, "show fsync")).isEqualTo("off");
    assertThat(query(shared, "show listen_addresses")).isEqualTo("127.0.0.1");
    assertThat(query(shared, "select rolpassword from pg_authid where rolsuper"))
        .startsWith("SCRAM-SHA-256$");
    assertThatThrownBy(() -> query(shared, shared.user(), "wrong", "select 1"))
        .hasMessageContaining("password authentication failed");
  }

  @Test
  void aLoginRuleIsInForceAtOnce() throws SQLException {
    String role = "odd \"role\", #1";
    query(shared, "create role \"odd \"\"role\"\", #1\" login");
    for (int i = 0; i < 10; i++) {
      shared.authenticate(role, "trust");
      assertThat(query(shared, role, "", "select current_user")).isEqualTo(role);
      shared.authenticate(role, "reject");
      assertThatThrownBy(() -> query(shared, role, "", "select 1")).hasMessageContaining("rejects");
    }
    assertThatThrownBy(() -> shared.authenticate(role, "md6")).hasMessageContaining("md6");
  }

  @Test
  void keepsSettingsAndDataOverARestartAndLeavesNothingWhenClosed() throws SQLException {
    var server = PostgresServer.start(Map.of("penstock.note", "it's a \\ #1"));
    Path data;
    try (server) {
      data = Path.of(query(server, "show data_directory"));
      query(server, "create table kept as select 42");
      server.stop();
      assertThatThrownBy(() -> query(server, "select 1")).hasMessageContaining("refused");
      server.resume();
      assertThat(query(server, "table kept")).isEqualTo("42");
      assertThat(query(server, "show penstock.note")).isEqualTo("it's a \\ #1");
    }
    assertThat(data.getParent()).doesNotExist();
    assertThatThrownBy(() -> query(server, "select 1")).hasMessageContaining("refused");
    assertThatThrownBy(server::resume).hasMessageContaining("closed");
  }

  @Test
  void aBadSettingIsReportedInTheServersWords() {
    assertThatThrownBy(() -> PostgresServer.start(Map.of("no_such_setting", "1")))
        .hasMessageContaining("unrecognized configuration parameter \"no_such_setting\"");
  }

  static String query(PostgresServer server, String sql) throws SQLException {
    return query(server, server.user(), server.password(), sql);
  }

  private static String query(PostgresServer server, String user, String password, String sql)
      throws SQLException {
    try (var connection = DriverManager.getConnection(server.jdbcUrl(), user, password);
        var statement = connection.createStatement()) {
      return statement.execute(sql) && statement.getResultSet().next()
          ? statement.getResultSet().getString(1)
          : "";
    }
  }
}
