package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.error.PenstockException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest extends Fixture {
  @Test
  void laterStatementsSeeWhatEarlierOnesMade() {
    await(
        db.script(
            """
            create function two() returns int language plpgsql as $$ begin return 2; end; $$;
            select ';'; -- a remark; with a semicolon
            insert into t values (two());;
            """));
    await(db.script(""));
    assertThat(observer.stored()).containsExactly(2);
  }

  @Test
  void itIsAllOrNothingUnlessItCommits() {
    failsCleanly(db.script("insert into t values (1); select 1 / 0"), "22012");
    assertThat(observer.stored()).isEmpty();
    var partly =
        db.script(
            "begin; insert into t values (1); commit; insert into t values (2); select 1 / 0");
    assertThat(fails(partly, "22012").mayHaveRun()).isTrue();
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void aTransactionLeftOpenIsRolledBackAndFailsTheScript() {
    assertThat(failure(single.script("begin; insert into t values (1)")))
        .isInstanceOf(PenstockException.class);
    fails(single.script("begin; insert into t values (2); select 1 / 0; commit"), "22012");
    await(insert(single, 3));
    assertThat(observer.stored()).containsExactly(3);
  }

  @Test
  void inASessionLaterStatementsDoNotFallIntoItsOpenTransaction() {
    db.sessionBlocking(
        session -> {
          var open = session.script("begin; insert into t values (1)");
          await(insert(session, 2));
          return assertThat(failure(open)).isInstanceOf(PenstockException.class);
        });
    assertThat(observer.stored()).containsExactly(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select 1; rollback",
        "select 1; commit",
        "commit; begin",
        "select 1; rollback and chain"
      })
  void endingTheSurroundingTransactionFailsItAndNothingRunsOutside(String sql) {
    var transaction =
        db.transaction(
            tx -> {
              tx.script(sql);
              return insert(tx, 1);
            });
    fails(transaction, "2D000");
    assertThat(observer.stored()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy t from stdin", "copy (select 1) to stdout"})
  void aCopyInAScriptFailsAndTheConnectionGoesOn(String copy) {
    assertThat(failure(single.script("select 1; " + copy))).isInstanceOf(PenstockException.class);
    assertThat(await(insert(single, 1))).isOne();
  }
}
