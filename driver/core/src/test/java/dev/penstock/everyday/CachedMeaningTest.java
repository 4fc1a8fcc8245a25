package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cached statement means what the same text would mean if it were sent afresh. */
class CachedMeaningTest extends Fixture {
  private static final String CACHED =
      "select name from pg_prepared_statements where statement = $1";

  private static String askTwice(SqlClient client, String sql) {
    await(client.sql(sql).one(String.class));
    return await(client.sql(sql).one(String.class));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "create temp table t (n int)",
        "select 1 as n into temporary t",
        "create table pg_temp.t (n int)",
        "do $$ begin create temp table t (n int); end $$"
      })
  void aTemporaryTableShadowsTheRealOneAtOnce(String create) {
    askTwice(single, "with gone as (delete from t returning 1) select count(*)::text from gone");
    observer.run("insert into t values (1)");

    single.sessionBlocking(
        session -> {
          session.sql(create).count();
          return session
              .sql("with gone as (delete from t returning 1) select count(*)::text from gone")
              .count();
        });

    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void aCreateShadowsANameForEveryConnectionOfThePool() {
    observer.run(
        "drop schema if exists early cascade; create schema early; create function f(numeric) returns text return 'old'");
    Database pool = open(builder().maxConnections(3).setting("search_path", "early, public"));

    String answer =
        pool.sessionBlocking(
            reader -> {
              askTwice(reader, "select f(1)");
              pool.transactionBlocking(
                  tx -> tx.sql("create function public.f(int) returns text return 'new'").count());
              return await(reader.sql("select f(1)").one(String.class));
            });

    assertThat(answer).isEqualTo("new");
    observer.run("drop schema early");
  }

  @Test
  void aShadowThatIsRolledBackIsForgotten() {
    observer.run("create function f(numeric) returns text return 'old'");
    fails(
        single.transaction(
            tx -> {
              tx.sql("create function f(int) returns text return 'new'").count();
              return tx.sql("select f(1)")
                  .count()
                  .thenCompose(count -> tx.sql("select 1 / 0").count());
            }),
        "22012");

    assertThat(askTwice(single, "select f(1)")).isEqualTo("old");
  }

  @Test
  void onCommitDropLeavesTheCachesOfOtherConnections() {
    db.sessionBlocking(
        reader -> {
          askTwice(reader, "select 'kept'");
          String name = await(reader.sql(CACHED, "select 'kept'").one(String.class));

          await(db.transaction(tx -> tx.sql("create temp table a (n int) on commit drop").count()));
          askTwice(reader, "select 'kept'");

          return assertThat(await(reader.sql(CACHED, "select 'kept'").list(String.class)))
              .containsExactly(name);
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "set local timezone = 'Asia/Tokyo'",
        "select set_config('timezone', 'Asia/Tokyo', true)",
        "select tokyo()"
      })
  void aLocalZoneEndsWithItsTransaction(String change) {
    observer.run(
        "create function tokyo() returns text return set_config('timezone', 'Asia/Tokyo', true)");
    Database utc = open(builder().maxConnections(1).setting("timezone", "UTC"));
    String midnight = "select (timestamptz '2020-01-01 00:00' at time zone 'UTC')::text";

    String inTokyo =
        utc.transactionBlocking(
            tx -> {
              tx.sql(change).count();
              return askTwice(tx, midnight);
            });

    assertThat(inTokyo).isEqualTo("2019-12-31 15:00:00");
    assertThat(askTwice(utc, midnight)).isEqualTo("2020-01-01 00:00:00");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "timestamptz 'now'",
        "' NOW '::timestamptz",
        "$$now$$::timestamptz",
        "E'n\\x6fw'::timestamptz",
        "lower('[now,)'::tstzrange)",
        "('{now}'::timestamptz[])[1]"
      })
  void aClockLiteralIsReadEachTime(String literal) {
    for (int run = 0; run < 3; run++) {
      assertThat(await(single.sql("select " + literal + " = now()").one(boolean.class))).isTrue();
    }
  }

  @Test
  void noTextIsSentBehindAChangeOfEncoding() {
    observer.run("create table words (word text)");

    fails(
        single.session(
            session -> {
              session.sql("set client_encoding = 'LATIN1'").count();
              return session.sql("insert into words values ($1)", "é").count();
            }),
        "08006");

    assertThat(observer.run("select word from words")).isEmpty();
  }
}
