package dev.penstock.everyday;

import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The server would ignore an argument that has no placeholder. */
@ParameterizedClass
@ValueSource(
    strings = {
      "insert into t select extract(day from interval '$1 days')",
      "insert into t values (1) -- $1",
      "insert into t /* /* */ $1 */ select 1 as a$1",
      "insert into t select length($$ $1 $$) as \"$1\""
    })
class SpareArgumentTest extends Fixture {
  @Parameter String sql;

  @AfterEach
  void nothingWasStored() {
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aStatementABatchAndAStreamRefuseIt() {
    assertThat(failsCleanly(db.sql(sql, 7).count(), "07001")).hasMessageContaining("no $1");
    failsCleanly(db.batch(sql, List.of(7, 8)), "07001");
    throwsState("07001", () -> db.sql(sql, 7).stream(int.class).toList());
  }

  @Test
  void adbaRefusesIt() {
    try (Session session = db.dataSource().getSession()) {
      var statement = session.rowCountOperation(sql).set("$1", 7).submit();
      var batch = session.arrayRowCountOperation(sql).set("$1", List.of(7, 8)).submit();

      assertFails(statement.getCompletionStage(), "07001");
      assertFails(batch.getCompletionStage(), "07001");
    }
  }

  @Test
  void aGapInTheNumbersIsOneToo() {
    failsCleanly(db.sql(sql + "\nreturning $2::int", 7, 8).count(), "07001");
    assertThat(await(db.sql("select $2::int - $1::int + $2", 7, 8).one(int.class))).isEqualTo(9);
  }
}
