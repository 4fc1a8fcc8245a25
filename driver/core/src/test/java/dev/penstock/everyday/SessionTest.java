package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.settle;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionTest extends Fixture {
  private static final String LEFTOVERS =
      """
      select concat_ws(' ', current_setting('work_mem'), current_user, to_regclass('scratch'),
        (select 'locked' from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()),
        (select 'prepared' from pg_prepared_statements where from_sql),
        (select 'cursor' from pg_cursors where is_holdable))
      """;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void stateLastsForTheBodyAndIsThenWiped(boolean bodySucceeds) {
    int pid = pid(single);
    String clean = await(single.sql(LEFTOVERS).one(String.class));
    var inside = new CompletableFuture<String>();
    var body =
        single.session(
            session -> {
              session.sql("set work_mem = '77MB'").count();
              session.sql("create temporary table scratch ()").count();
              session.sql("select pg_advisory_lock(7)").count();
              session.sql("prepare p as select 1").count();
              session.sql("declare c cursor with hold for select 1").count();
              session.sql("set role pg_monitor").count();
              session.sql(LEFTOVERS).one(String.class).thenAccept(inside::complete);
              return session.sql("select 1 / $1", bodySucceeds ? 1 : 0).count();
            });
    assertThat(settle(body) == null).isEqualTo(bodySucceeds);
    assertThat(await(inside)).isEqualTo("77MB pg_monitor scratch locked prepared cursor");
    assertThat(await(single.sql(LEFTOVERS).one(String.class))).isEqualTo(clean);
    assertThat(pid(single)).isEqualTo(pid);
  }

  @Test
  void anAdvisoryLockIsReleasedWithoutWaitingForTheNextBorrower() {
    await(db.session(session -> session.sql("select pg_advisory_lock(7)").count()));
    eventually(
        () ->
            assertThat(observer.run("select 1 from pg_locks where locktype = 'advisory'"))
                .isEmpty());
  }

  @Test
  void eachStatementCommitsAloneAndInOrder() {
    db.sessionBlocking(
        session -> {
          insert(session, 1);
          var duplicate = insert(session, 1);
          await(insert(session, 2));
          assertThat(observer.stored()).containsExactly(1, 2);
          return failsCleanly(duplicate, "23505");
        });
  }

  @Test
  void transactionsRunOnTheSessionsConnectionAndRetryThere() {
    var runs = new AtomicInteger();
    db.sessionBlocking(
        session -> {
          session.script("create temporary table scratch (n int)");
          session.transactionBlocking(
              Tx.serializable().attempts(2),
              tx -> {
                tx.sql("insert into scratch values ($1)", runs.incrementAndGet()).count();
                return runs.get() == 1
                    ? tx.script("do 'begin raise serialization_failure; end'")
                    : null;
              });
          return assertThat(await(session.sql("table scratch").list(int.class))).containsExactly(2);
        });
  }

  @Test
  void theSessionsHandleIsRefusedInsideItsTransactionAndAfterwards() {
    SqlClient dead =
        db.sessionBlocking(
            session -> {
              failsCleanly(session.transaction(tx -> insert(session, 1)), "25000");
              return session;
            });
    failsCleanly(insert(dead, 1), "25000");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void unawaitedStatementsRunBeforeTheReset() {
    await(
        single.session(
            session -> {
              session.sql("set app.n = 5").count();
              session.sql("select pg_sleep(0.02)").count();
              session.sql("insert into t select current_setting('app.n')::int").count();
              return completedFuture(null);
            }));
    pid(single);
    assertThat(observer.stored()).containsExactly(5);
  }

  @Test
  void aBlockingBodysFailureIsThrownAsItself() {
    throwsState("22012", () -> db.sessionBlocking(s -> s.sql("select 1 / 0").count().join()));
  }

  @Test
  void aCachedStatementFollowsTheSessionsSearchPathAndBack() {
    observer.run("drop schema if exists other cascade; create schema other");
    observer.run("create table other.t as select 'other' as n; insert into t values (1)");
    Function<SqlClient, Object> read =
        client -> await(client.sql("select n from t").one(Object.class));
    assertThat(List.of(read.apply(single), read.apply(single))).containsOnly(1);
    Object inside =
        single.sessionBlocking(
            session -> {
              session.sql("set search_path = other").count();
              return read.apply(session);
            });
    assertThat(inside).isEqualTo("other");
    assertThat(read.apply(single)).isEqualTo(1);
  }
}
