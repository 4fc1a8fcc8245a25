package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.Row;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL that would change a shared connection, or take a transaction out of the driver's hands. */
class RefusedSqlTest extends Fixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          begin                                  | transaction
          /* a /* nested */ remark */ BeGiN work | transaction
          ; begin                                | transaction
          start transaction                      | transaction
          commit                                 | transaction
          end                                    | transaction
          rollback                               | transaction
          abort                                  | transaction
          savepoint s                            | transaction
          set search_path = nowhere              | session
          set role everyday                      | session
          reset all                              | session
          discard all                            | session
          prepare p as select 1                  | session
          deallocate all                         | session
          declare c cursor with hold for table t | session
          listen news                            | listen
          unlisten *                             | listen
          """)
  void thePoolRefusesItUnsentAndNamesTheRightMethod(String sql, String method) {
    Relay relay = relay(Duration.ZERO);
    Database pool = open(builder(relay));
    assertThat(failsCleanly(pool.sql(sql).count(), "0A000")).hasMessageContaining(method);
    failsCleanly(pool.batch(sql, List.of(1)), "0A000");
    failsCleanly(Recorder.all(pool.sql(sql).publish(Row.class)), "0A000");
    assertThat(relay.roundTrips()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"begin", "commit", "rollback", "commit and chain", "listen news"})
  void transactionsAndSessionsRefuseItToo(String sql) {
    failsCleanly(
        db.transaction(tx -> insert(tx, 1).thenCompose(n -> tx.sql(sql).count())), "0A000");
    failsCleanly(db.atomically(db.sql(INSERT, 1), db.sql(sql)), "0A000");
    failsCleanly(db.session(session -> session.sql(sql).count()), "0A000");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void theSameWordsElsewhereAreFine() {
    await(db.sql("/* begin */ update t set n = 1").count());
    await(db.sql("-- commit\nselect 'listen' as begin").count());
    assertThat(await(db.sql("do $$ begin insert into t values (1); end $$").count())).isZero();
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void aSettingMadeInATransactionOrScriptDoesNotReachLaterWork() {
    Query workMem = single.sql("show work_mem");
    String usual = await(workMem.one(String.class));
    await(single.transaction(tx -> tx.sql("set local work_mem = '77MB'").count()));
    assertThat(await(workMem.one(String.class))).isEqualTo(usual);
    await(single.transaction(tx -> tx.sql("set work_mem = '77MB'").count()));
    assertThat(await(workMem.one(String.class))).isEqualTo(usual);
    await(single.script("select 1; set work_mem = '77MB'"));
    assertThat(await(workMem.one(String.class))).isEqualTo(usual);
  }

  @Test
  void aCopyThroughSqlNamesTheRightMethodAndSaysWhetherItRan() {
    assertThat(failsCleanly(single.sql("copy t from stdin").count(), "0A000"))
        .hasMessageContaining("copyIn");
    var out =
        fails(single.sql("copy (insert into t values (1) returning n) to stdout").count(), "0A000");
    assertThat(out).hasMessageContaining("copyOut");
    pid(single);
    assertThat(out.mayHaveRun() || observer.stored().isEmpty()).isTrue();
  }
}
