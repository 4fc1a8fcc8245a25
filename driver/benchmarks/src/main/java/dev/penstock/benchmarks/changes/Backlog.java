package dev.penstock.benchmarks.changes;

import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Server;
import dev.penstock.benchmarks.client.Address;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;

/**
 * Inserts that wait in a slot. Each turn reads them all from a new copy of that slot.
 *
 * @param name that of its table, its publication and its slot
 */
record Backlog(String name, int transactions, int rowsEach) {
  static final String TURN_SLOT = "turn";

  int rows() {
    return transactions * rowsEach;
  }

  /** Returns the end of its log. */
  long write(Server server) throws SQLException {
    server.execute(
        """
        create table %1$s (id bigint primary key, customer int, item text, price numeric(10, 2),
          paid boolean, placed timestamptz);
        create publication %1$s for table %1$s"""
            .formatted(name));
    server.execute("select pg_create_logical_replication_slot('%s', 'pgoutput')".formatted(name));
    server.execute(
        """
        do $$ begin
          for t in 0 .. %2$s - 1 loop
            insert into %1$s select n, n %% 1000, 'item number ' || n, n %% 10000 / 100.0, n %% 2 = 0, now()
              from generate_series(t * %3$s + 1, (t + 1) * %3$s) n;
            commit;
          end loop;
        end $$"""
            .formatted(name, transactions, rowsEach));
    return server.number("select pg_current_wal_flush_lsn() - '0/0'");
  }

  void copySlot(Address address) throws SQLException {
    try (Connection connection =
            DriverManager.getConnection(address.jdbcUrl(), address.user(), "");
        Statement statement = connection.createStatement()) {
      statement.execute(
          "select pg_copy_logical_replication_slot('%s', '%s')".formatted(name, TURN_SLOT));
    }
  }

  /** Checks that a reader gets every row once, in order. For one thread. */
  final class Tally {
    final CompletableFuture<Long> done = new CompletableFuture<>();
    private long count;

    void add(long id, int customer) {
      if (id != ++count || customer != id % 1000) {
        done.completeExceptionally(Problem.wrong("row " + count + " is not the one inserted"));
      } else if (count == rows()) {
        done.complete(count);
      }
    }
  }
}
