package dev.penstock.failover;

import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Row;
import dev.penstock.api.Tx;
import dev.penstock.testkit.PgBouncer;
import dev.penstock.testkit.PostgresServer;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL whose meaning a pooler could change. All clients share one backend. */
class PooledSqlTest extends Fixture {
  @AutoClose private static final PostgresServer server = PostgresServer.start();

  @AutoClose
  private static final PgBouncer bouncer =
      PgBouncer.withPreparedStatements(
          server, Map.of("default_pool_size", "1", "auth_type", "trust"));

  @AutoClose private static final Database direct = Penstock.connect(server.url());

  @BeforeAll
  static void createTables() {
    await(direct.script("create table w (n int); create table seen (n int)"));
  }

  private Database.Builder pooled() {
    String options = "transaction_pooling=true&statement_cache_size=8";
    return Penstock.builder().url(url(server, options, bouncer.port()));
  }

  private Database withSearchPath() {
    return open(pooled().setting("search_path", "\"My, App\", PUBLIC"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "show work_mem; set search_path = leak",
        "/* ; */ SET ROLE none",
        "listen x",
        "prepare p as select 1",
        "declare c cursor with hold for select 1"
      })
  void whatWouldReachOtherClientsIsRefused(String sql) {
    Database db = open(pooled());
    assertFails(db.script(sql), "0A000");
    assertFails(Api.ADBA.submit(db, sql), "0A000");
    assertThat(await(db.sql("show search_path").one(String.class))).isEqualTo("\"$user\", public");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "begin; select 1; commit; insert into w values (1)",
        "do $$ begin commit; insert into w values (1); end $$"
      })
  void whatWouldRunWithoutTheSettingsIsRefused(String sql) {
    assertThat(assertFails(withSearchPath().script(sql), "0A000"))
        .hasMessageContaining("search_path");
    assertThat(await(direct.sql("select from w").count())).isZero();
  }

  @Test
  void keywordsInTextAndBodiesAreNotRefused() {
    Database db = withSearchPath();
    await(
        db.script(
            """
            begin; set local work_mem = '8MB'; select '; set x'; savepoint s; rollback to s;
            create function f() returns int language plpgsql as $f$ begin return 7; end; $f$;
            commit; -- ; reset all
            """));
    assertThat(await(db.sql("select f()").one(Integer.class))).isEqualTo(7);
  }

  @Test
  void aListSettingMeansTheSameInATransaction() {
    await(direct.script("create schema \"My, App\""));
    Database db = withSearchPath();
    String sql = "select current_schemas(false)::text";
    String inside = await(db.transaction(tx -> tx.sql(sql).one(String.class)));
    assertThat(inside)
        .isEqualTo(await(db.sql(sql).one(String.class)))
        .isEqualTo("{\"My, App\",public}");
    await(direct.script("drop schema \"My, App\" cascade"));
  }

  @Test
  void theSettingsTakeNoSnapshot() {
    long rows =
        withSearchPath()
            .transactionBlocking(
                Tx.repeatableRead(),
                tx -> {
                  await(tx.sql("lock table w").count());
                  await(direct.sql("insert into seen values (1)").count());
                  return await(tx.sql("select from seen").count());
                });
    assertThat(rows).isOne();
  }

  @Test
  void aBadSettingFailsATransactionWithItsOwnError() {
    Database db = open(pooled().setting("work_mem", "lots"));
    assertFails(
        db.transaction(tx -> tx.script("select 1").thenCompose(none -> tx.script("select 2"))),
        "22023");
  }

  @Test
  void aStatementThatNeedsNoTransactionSaysWhyItIsInOne() {
    assertThat(assertFails(withSearchPath().sql("vacuum w").count(), "25001"))
        .hasMessageContaining("transaction_pooling");
  }

  @Test
  void aStatementRecoversFromAChangeOfColumns() {
    Database db = open(pooled());
    await(direct.script("create table shape as select 1 as a"));
    assertThat(await(db.sql("select * from shape").one(Row::columns))).containsExactly("a");
    await(direct.script("alter table shape add b int"));
    for (Database client : new Database[] {db, db, open(pooled())}) {
      assertThat(await(client.sql("select * from shape").one(Row::columns)))
          .containsExactly("a", "b");
    }
  }
}
