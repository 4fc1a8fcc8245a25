package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Query;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArgumentTest extends Fixture {
  @Test
  void aLoneNullIsOneNullAndOnlyAnObjectArrayIsSpread() {
    assertThat(await(db.sql("select $1::int is null", (Object[]) null).one(boolean.class)))
        .isTrue();
    Object[] words = new String[] {"a", "b"};
    assertThat(await(db.sql("select cardinality($1::text[])", words).one(int.class))).isEqualTo(2);
    Object[] spread = {"a", "b"};
    assertThat(await(db.sql("select $1::text || $2", spread).one(String.class))).isEqualTo("ab");
  }

  @Test
  void aListServesAnyEvenWhenEmpty() {
    observer.run("insert into t values (1), (2), (3)");
    String sql = "select n from t where n = any($1) order by n";
    assertThat(await(single.sql(sql, List.of()).list(int.class))).isEmpty();
    assertThat(await(single.sql(sql, List.of(3, 1)).list(int.class))).containsExactly(1, 3);
    assertThat(await(single.sql(sql, List.of(2L)).list(int.class))).containsExactly(2);
    assertThat(await(single.sql(sql, List.of()).list(int.class))).isEmpty();
  }

  @Test
  void argumentsAreCopiedWhenTheQueryIsMade() {
    byte[] bytes = {1};
    int[] numbers = {2};
    var list = new ArrayList<>(List.of(3));
    Object[] arguments = {bytes, numbers, list, 4};
    Query query = db.sql("select concat($1::bytea, $2::int[], $3::int[], $4::int)", arguments);
    bytes[0] = 9;
    numbers[0] = 9;
    list.add(9);
    arguments[3] = 9;
    assertThat(await(query.one(String.class))).isEqualTo("\\x01{2}{3}4");
  }

  @Test
  void aWrongNumberOfArgumentsIsExplained() {
    String sql = "insert into t select $1::int where $2::text <> ''";
    for (int run = 0; run < 2; run++) {
      assertThat(failsCleanly(single.sql(sql, 1).count(), "07001"))
          .hasMessageContainingAll("2 parameters", "got 1", sql);
      failsCleanly(single.sql(sql).count(), "07001");
      failsCleanly(single.sql(sql, 1, "a", 3).count(), "07001");
      failsCleanly(single.sql(sql, 1, "a", "b").count(), "07001");
      failsCleanly(single.sql("insert into t values (9)", 1).count(), "07001");
      await(single.sql(sql, run, "a").count());
    }
    assertThat(observer.stored()).containsExactly(0, 1);
  }

  @Test
  void dollarsInQuotesAndCommentsAreNoParameters() {
    String sql = "select '$2' || $$ $3 $$ || $1::text as \"$4\" /* $5 */ -- $6";
    assertThat(await(db.sql(sql, "x").one(String.class))).isEqualTo("$2 $3 x");
  }

  @Test
  void anArgumentThatCannotBeSentFailsItsFutureAndIsNotQuoted() {
    var unsendable = single.sql("select $1::int, $2::text", 1, "secret\uD800").count();
    var opaque = single.sql(INSERT, new Object()).count();
    var neighbour = insert(single, 1);
    assertThat(failsCleanly(unsendable, "22000"))
        .hasMessageContaining("$2")
        .hasMessageNotContaining("secret");
    assertThat(failsCleanly(opaque, "22000")).hasMessageContaining("$1");
    assertThat(await(neighbour)).isOne();
  }

  @Test
  void sqlTakesOneStatement() {
    failsCleanly(db.sql("insert into t values (1); insert into t values (2)").count(), "42601");
    assertThat(observer.stored()).isEmpty();
  }
}
