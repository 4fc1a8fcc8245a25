package dev.penstock.benchmarks.pool;

import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Server;
import dev.penstock.benchmarks.client.Address;
import java.sql.SQLException;

/** The suite's tables, roles and statements, and the check of what a turn stored. */
final class Schema {
  static final int KEYS = 10_000;

  static final String READ = "select value from accounts where id = $1";
  static final String READ_IN_100_MS = "select value from accounts, pg_sleep(0.1) where id = $1";
  static final String READ_IN_200_MS = "select value from accounts, pg_sleep(0.2) where id = $1";
  static final String INSERT = "insert into entries (account, value) values ($1, $2)";

  static final String TENANT_SETTING = "app.tenant";

  /** All tenants use the same ids, so only the setting decides which row is read. */
  static final String READ_DOCUMENT = "select value from documents where id = $1";

  private static final int DOCUMENTS_EACH = 100;

  private final Server server;

  Schema(Server server) throws SQLException {
    this.server = server;
    server.execute(
        """
        create table accounts (id int primary key, value int not null);
        insert into accounts select id, 7 * id + 3 from generate_series(0, %1$d - 1) id;
        create table documents (tenant int, id int, value int not null, primary key (tenant, id));
        insert into documents select id / %2$d, id %% %2$d, value from accounts;
        alter table documents enable row level security;
        create policy own on documents using (tenant = current_setting('app.tenant')::int);
        create table entries (account int, value int);
        create role app login;
        create role app_delayed login in role app;
        alter role app_delayed set commit_delay = 2000;
        grant select on accounts, documents to app;
        grant insert on entries to app;
        """
            .formatted(KEYS, DOCUMENTS_EACH));
    server.execute("vacuum analyze accounts, documents");
  }

  static int valueOf(int key) {
    return 7 * key + 3;
  }

  static String tenantOf(int key) {
    return Integer.toString(key / DOCUMENTS_EACH);
  }

  static int documentOf(int key) {
    return key % DOCUMENTS_EACH;
  }

  /**
   * No superuser, who would bypass row-level security. A lone insert's commit is delayed as a slow
   * disk would delay it, so that it matters how many connections commit together.
   */
  Address addressFor(Work work) {
    Address at = server.address();
    return new Address(
        at.host(), at.port(), at.database(), work == Work.INSERT ? "app_delayed" : "app");
  }

  void verifyEntries(long acknowledged) throws SQLException, Problem {
    long stored = server.number("select count(*) from entries");
    long right =
        server.number(
            "select count(*) from entries e join accounts a on (a.id, a.value) = (e.account, e.value)");
    if (stored != acknowledged || right != stored) {
      throw Problem.wrong(
          "%d inserts left %d rows, of which %d are right".formatted(acknowledged, stored, right));
    }
  }

  void clearEntries() throws SQLException {
    server.execute("truncate entries");
  }
}
