package dev.penstock.benchmarks.fdw;

import dev.penstock.benchmarks.Server;
import dev.penstock.benchmarks.client.Address;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;

/** Where the tables are. Clients always connect to the first server, each target in a database. */
enum Target {
  /** The tables themselves. */
  LOCAL,
  /** Foreign tables, for those in another database of the same server. */
  FDW_LOCAL,
  /** Foreign tables, for those on the second server. */
  FDW_EXTERNAL,
  /** The same, declared not updatable. */
  FDW_EXT_RO;

  boolean isExternal() {
    return this == FDW_EXTERNAL || this == FDW_EXT_RO;
  }

  boolean isUpdatable() {
    return this != FDW_EXT_RO;
  }

  Address address(Server first) {
    Address own = first.address();
    return this == LOCAL ? own : new Address(own.host(), own.port(), toString(), own.user());
  }

  /** Makes the target's database, with foreign tables for those at {@code tables}. */
  void create(Server first, Address tables) throws SQLException {
    if (this == LOCAL) {
      return;
    }
    first.execute("create database " + this);
    Address own = address(first);
    try (Connection connection = DriverManager.getConnection(own.jdbcUrl(), own.user(), "");
        Statement statement = connection.createStatement()) {
      statement.execute(
          """
          create extension postgres_fdw;
          create server bank foreign data wrapper postgres_fdw
            options (host '%s', port '%d', dbname '%s', updatable '%b');
          create user mapping for current_user server bank options (user '%s');
          import foreign schema public from server bank into public
          """
              .formatted(
                  tables.host(), tables.port(), tables.database(), isUpdatable(), tables.user()));
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
