package dev.penstock.benchmarks.fdw;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.Server;
import dev.penstock.testkit.PostgresServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class BankTest {
  @Test
  void theAuditPassesOnlyAWholeTransfer() throws Exception {
    try (PostgresServer postgres = PostgresServer.start()) {
      var server = new Server(postgres);
      var bank = new Bank(server, 1);
      bank.create();
      Sample oneCommit = Sample.of(1, 1);

      assertThatThrownBy(() -> bank.audit(oneCommit)).hasMessageContaining("0 rows of history");
      server.execute("insert into pgbench_history (tid, bid, aid, delta) values (2, 1, 3, 50)");
      assertThatThrownBy(() -> bank.audit(oneCommit)).hasMessageContaining("pgbench_accounts");
      server.execute("update pgbench_accounts set abalance = abalance + 50 where aid = 3");
      assertThatThrownBy(() -> bank.audit(oneCommit)).hasMessageContaining("pgbench_tellers");
      server.execute("update pgbench_tellers set tbalance = 50 where tid = 2");
      assertThatThrownBy(() -> bank.audit(oneCommit)).hasMessageContaining("pgbench_branches");
      server.execute("update pgbench_branches set bbalance = 50");
      bank.audit(oneCommit);

      bank.reset();
      bank.audit(Sample.of(0, 1));
    }
  }
}
