package dev.penstock.benchmarks.fdw;

import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.Server;
import java.sql.SQLException;
import java.util.List;

/**
 * pgbench's tables on one server, and the checks of their books. Unlike pgbench's own, the accounts
 * open with differing balances, so that a read of the wrong one shows.
 *
 * @param scale the number of branches
 */
record Bank(Server server, int scale) {
  static final int ACCOUNTS_A_BRANCH = 100_000;
  static final int TELLERS_A_BRANCH = 10;

  private static final int OPENING_BALANCES = 9973;
  private static final Ledger ACCOUNTS =
      new Ledger("pgbench_accounts", "aid", "abalance", "aid % " + OPENING_BALANCES);
  private static final List<Ledger> LEDGERS =
      List.of(
          ACCOUNTS,
          new Ledger("pgbench_tellers", "tid", "tbalance", "0"),
          new Ledger("pgbench_branches", "bid", "bbalance", "0"));

  static int openingBalance(int account) {
    return account % OPENING_BALANCES;
  }

  void create() throws SQLException {
    server.execute(
        """
        create table pgbench_branches (bid int4, bbalance int4, filler char(88));
        create table pgbench_tellers (tid int4, bid int4, tbalance int4, filler char(84));
        create table pgbench_accounts (aid int4, bid int4, abalance int4, filler char(84));
        create table pgbench_history
          (tid int4, bid int4, aid int4, delta int4, mtime timestamp, filler char(22));
        insert into pgbench_branches select generate_series(1, %1$d), 0;
        insert into pgbench_tellers
          select tid, (tid - 1) / %2$d + 1, 0 from generate_series(1, %1$d * %2$d) tid;
        insert into pgbench_accounts
          select aid, (aid - 1) / %3$d + 1, %4$s, '' from generate_series(1, %1$d * %3$d) aid
        """
            .formatted(scale, TELLERS_A_BRANCH, ACCOUNTS_A_BRANCH, ACCOUNTS.opening));
    for (Ledger ledger : LEDGERS) {
      server.execute("alter table %s add primary key (%s)".formatted(ledger.table, ledger.key));
    }
    server.execute("vacuum freeze analyze");
  }

  /**
   * Checks that each committed transfer has a row of history, and that these explain all balances.
   */
  void audit(Sample turn) throws SQLException, Problem {
    long recorded = server.number("select count(*) from pgbench_history");
    if (recorded != turn.units()) {
      throw Problem.wrong(recorded + " rows of history for " + turn.units() + " commits");
    }
    for (Ledger ledger : LEDGERS) {
      long unexplained =
          server.number(
              """
              select count(*) from %1$s
              left join (select %2$s, sum(delta) as moved from pgbench_history group by 1) h using (%2$s)
              where %3$s <> %4$s + coalesce(moved, 0)
              """
                  .formatted(ledger.table, ledger.key, ledger.balance, ledger.opening));
      if (unexplained > 0) {
        throw Problem.wrong(
            unexplained + " balances in " + ledger.table + " differ from the history");
      }
    }
  }

  /** Takes back all transfers, and clears away their dead rows as pgbench does before a run. */
  void reset() throws SQLException {
    for (Ledger ledger : LEDGERS) {
      server.execute(
          "update %1$s set %2$s = %3$s where %2$s <> %3$s"
              .formatted(ledger.table, ledger.balance, ledger.opening));
    }
    server.execute("truncate pgbench_history");
    server.execute("vacuum pgbench_branches, pgbench_tellers");
  }

  /** A table of balances, with the SQL for a row's first. */
  private record Ledger(String table, String key, String balance, String opening) {}
}
