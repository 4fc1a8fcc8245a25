package dev.penstock.benchmarks.soak;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** What the driver said of each transfer, to be compared with what the server holds. */
final class Books {
  static final int ACCOUNTS = 1000;
  private static final long OPENING_BALANCE = 1000;

  /** The table of transfers has no key, so that one stored twice stays there to be found. */
  static final String SCHEMA =
      """
      create table account (id int primary key, balance bigint not null);
      insert into account select id, %s from generate_series(0, %s) id;
      create table transfer (id int, payer int, payee int, amount int)
      """
          .formatted(OPENING_BALANCE, ACCOUNTS - 1);

  private static final String UNEXPLAINED_BALANCES =
      """
      select count(*) from account left join (
        select account as id, sum(change) as change
        from transfer, lateral (values (payer, -amount), (payee, amount)) moves (account, change)
        group by account) moved using (id)
      where balance <> %s + coalesce(change, 0)
      """
          .formatted(OPENING_BALANCE);

  private final BitSet acknowledged = new BitSet();
  private final BitSet notRun = new BitSet();
  private int acknowledgements;
  private int uncertain;

  synchronized void acknowledge(int id) {
    acknowledged.set(id);
    acknowledgements++;
  }

  synchronized void fail(int id, boolean mayHaveRun) {
    if (mayHaveRun) {
      uncertain++;
    } else {
      notRun.set(id);
    }
  }

  synchronized int acknowledgements() {
    return acknowledgements;
  }

  /** Returns what is wrong, if anything. */
  synchronized List<String> audit(Connection connection) throws SQLException {
    var stored = new BitSet();
    var repeated = new BitSet();
    var problems = new ArrayList<String>();
    // pgjdbc reads through a cursor only inside a transaction.
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(10_000);
      try (ResultSet ids = statement.executeQuery("select id from transfer")) {
        while (ids.next()) {
          int id = ids.getInt(1);
          (stored.get(id) ? repeated : stored).set(id);
        }
      }
      long gain =
          number(statement, "select sum(balance) from account") - ACCOUNTS * OPENING_BALANCE;
      if (gain != 0) {
        problems.add("The total has changed by " + gain + ".");
      }
      long unexplained = number(statement, UNEXPLAINED_BALANCES);
      if (unexplained != 0) {
        problems.add(unexplained + " balances differ from the sum of their transfers.");
      }
    }
    var lost = (BitSet) acknowledged.clone();
    lost.andNot(stored);
    stored.and(notRun);
    note(problems, lost, "were acknowledged but are missing");
    note(problems, repeated, "are stored more than once");
    note(problems, stored, "were reported as not run but are stored");
    return problems;
  }

  @Override
  public synchronized String toString() {
    return "%s acknowledged, %s not run, %s uncertain"
        .formatted(acknowledgements, notRun.cardinality(), uncertain);
  }

  private static void note(List<String> problems, BitSet ids, String fault) {
    if (!ids.isEmpty()) {
      problems.add(
          "%s transfers %s, such as number %s."
              .formatted(ids.cardinality(), fault, ids.nextSetBit(0)));
    }
  }

  private static long number(Statement statement, String sql) throws SQLException {
    try (ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return row.getLong(1);
    }
  }
}
