package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A failure denies having run only if nothing stayed. */
class MayHaveRunTest extends Fixture {
  @BeforeEach
  void createProcedures() {
    observer.run(
        """
        create procedure commits(n int) language plpgsql as 'begin insert into t values (n); commit; perform 1 / n; end';
        create procedure plain(n int) language plpgsql as 'begin insert into t values (n); perform 1 / n; end';
        create table twice as select 1 as n from generate_series(1, 2);
        create sequence numbers""");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "call commits(0) | 22012",
        "/* a /* nested */ comment */ CALL commits(0) | 22012",
        "do $$ begin insert into t values (1); commit; perform 1 / 0; end $$ | 22012",
        "create unique index concurrently on twice (n) | 23505",
        "select 1 / (setval('numbers', 9) - 9) | 22012"
      })
  void workThatCanStayIsReportedAsAStatementAndAsAScript(String sql, String state) {
    assertThat(fails(single.sql(sql).count(), state).mayHaveRun()).isTrue();
    observer.run("delete from t");
    assertThat(fails(single.script(sql), state).mayHaveRun()).isTrue();
  }

  @Test
  void workThatWasUndoneOrNeverBeganIsNot() {
    failsCleanly(single.sql("create unique index on twice (n)").count(), "23505");
    failsCleanly(single.sql("call absent()").count(), "42883");
    failsCleanly(single.transaction(tx -> tx.sql("call commits(1)").count()), "2D000");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aRollbackDoesNotUndoASequencesValue() {
    var failed = single.transaction(tx -> tx.sql("select 1 / (setval('numbers', 9) - 9)").count());
    assertThat(fails(failed, "22012").mayHaveRun()).isTrue();
  }

  @Test
  void aBatchOfCallsIsAllOrNothing() {
    failsCleanly(single.batch("call commits($1)", List.of(1, 2)), "2D000");
    failsCleanly(single.batch("call plain($1)", List.of(1, 0)), "22012");
    assertThat(observer.stored()).isEmpty();

    await(single.batch("call plain($1)", List.of(1, 2)));
    assertThat(observer.stored()).containsExactly(1, 2);
  }
}
