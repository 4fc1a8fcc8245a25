package dev.penstock.testkit;

import static dev.penstock.testkit.PostgresServerTest.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class StandbyTest {
  @Test
  void acknowledgedCommitsSurviveCrashesAndPromotions() throws SQLException {
    try (var first = PostgresServer.start();
        var second = first.synchronousStandby()) {
      query(first, "create table kept as select 1 as n");
      assertThat(query(first, "select sync_state from pg_stat_replication")).isEqualTo("sync");
      assertThat(query(second, "select pg_is_in_recovery()")).isEqualTo("t");
      first.crash();
      assertThatThrownBy(() -> query(first, "select 1")).hasMessageContaining("refused");
      second.promote();
      query(second, "insert into kept values (2)");

      try (var third = second.synchronousStandby()) {
        query(second, "insert into kept values (3)");
        second.crash();
        third.promote();
        assertThat(query(third, "select sum(n) from kept")).isEqualTo("6");
      }

      first.resume();
      assertThat(first.log()).contains("not properly shut down");
      assertThat(query(first, "select sum(n) from kept")).isEqualTo("1");
    }
  }
}
