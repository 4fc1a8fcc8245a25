package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.api.Query;
import dev.penstock.api.Row;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResultTest extends Fixture {
  record Parcel(long id, String shipTo) {}

  record Item(int qty) {}

  @Test
  void countIsTheRowsChangedOrSelected() {
    assertThat(await(db.sql("insert into t select generate_series(1, 5)").count())).isEqualTo(5);
    assertThat(await(db.sql("update t set n = -n where n > $1", 3).count())).isEqualTo(2);
    assertThat(await(db.sql("select * from t").count())).isEqualTo(5);
    assertThat(await(db.sql("delete from t returning n").count())).isEqualTo(5);
    assertThat(await(db.sql("create table u ()").count())).isZero();
    assertThat(await(db.sql("-- nothing").count())).isZero();
  }

  @Test
  void oneNeedsExactlyOneRow() {
    assertThat(await(series(1).one(int.class))).isOne();
    assertThat(await(db.sql("select null::text").one(String.class))).isNull();
    fails(series(0).one(int.class), "02000");
    fails(series(2).one(int.class), "21000");
    fails(series(0).one(row -> 1), "02000");
    fails(series(2).one(row -> null), "21000");
  }

  @Test
  void optionalIsEmptyForNoRowAndForNull() {
    assertThat(await(series(1).optional(Integer.class))).contains(1);
    assertThat(await(series(0).optional(Integer.class))).isEmpty();
    assertThat(await(db.sql("select null::int").optional(Integer.class))).isEmpty();
    assertThat(await(series(1).optional(row -> null))).isEmpty();
    fails(series(2).optional(Integer.class), "21000");
    fails(db.sql("values (null::int), (null)").optional(Integer.class), "21000");
  }

  @Test
  void aSecondRowDoesNotHideThatTheStatementCommitted() {
    var twoRows = db.sql("insert into t values (1), (2) returning n").one(int.class);
    assertThat(fails(twoRows, "21000").mayHaveRun()).isTrue();
    assertThat(observer.stored()).containsExactly(1, 2);
  }

  @Test
  void aListKeepsOrderAndNullsAndIsTheCallersToChange() {
    List<Integer> values = await(db.sql("values (2), (null), (1)").list(Integer.class));
    values.add(7);
    assertThat(values).containsExactly(2, null, 1, 7);
    assertThat(await(series(0).list(Integer.class)).add(1)).isTrue();
  }

  @Test
  void aQueryRunsEachTimeAResultIsAskedForAndNoSooner() {
    Query next = single.sql("insert into t select count(*) from t returning n");
    pid(single);
    assertThat(observer.stored()).isEmpty();
    assertThat(await(next.one(int.class))).isZero();
    assertThat(await(next.list(long.class))).containsExactly(1L);
    assertThat(await(next.one(String.class))).isEqualTo("2");
  }

  @Test
  void aRecordIsFilledByNameAndIgnoresOtherColumns() {
    Query query = single.sql("select 'York' as ship_to, true as extra, 7 as id");
    for (int run = 0; run < 3; run++) {
      assertThat(await(query.one(Parcel.class))).isEqualTo(new Parcel(7, "York"));
    }
  }

  @Test
  void aMissingColumnIsNamedBesideThoseThatCame() {
    var missing = fails(db.sql("select 1 as id, 'x' as shop_to").one(Parcel.class), "22000");
    assertThat(missing).hasMessageContainingAll("Parcel.shipTo", "ship_to", "id, shop_to");
    assertThat(missing.mayHaveRun()).isTrue();
  }

  @Test
  void aNullForAPrimitiveNamesColumnRowAndCure() {
    var rows = db.sql("select * from (values (1), (2), (null)) v (qty)").list(Item.class);
    assertThat(fails(rows, "22000")).hasMessageContainingAll("qty", "row 3", "Item.qty", "Integer");
  }

  @Test
  void whatDoesNotFitIsAnError() {
    assertThat(fails(db.sql("select 3000000000 as big").one(int.class), "22000"))
        .hasMessageContaining("big");
    fails(db.sql("select 1, 2").one(int.class), "22000");
    fails(db.sql("select 1 as qty, 2 as qty").one(Item.class), "22000");
  }

  @Test
  void aRowStaysValidAfterLaterResults() {
    String sql =
        "select n as \"Id\", -n as id, array[n, null] as pair from generate_series(1, 9000) n";
    List<Row> rows = await(single.sql(sql).list(Row.class));
    List<Row> kept = await(single.sql(sql).list(row -> row));
    await(single.sql("select repeat('x', 500000)").count());

    for (Row row : List.of(rows.get(1), kept.get(1))) {
      assertThat(row.columns()).containsExactly("Id", "id", "pair");
      assertThat(row.get("Id")).isEqualTo(2);
      assertThat(row.get("id", long.class)).isEqualTo(-2);
      assertThat(row.get(0, String.class)).isEqualTo("2");
      assertThat(row.getList("PAIR", Integer.class)).containsExactly(2, null);
      assertThatThrownBy(() -> row.get("absent")).hasMessageContainingAll("absent", "pair");
      assertThatThrownBy(() -> row.get(3)).hasMessageContaining("3");
    }
  }

  @Test
  void aThrowingMapperFailsItsOwnQueryAlone() {
    var thrown = new IllegalStateException("mapper");
    var failing =
        single
            .sql("select generate_series(1, 5000)")
            .list(
                row -> {
                  throw thrown;
                });
    var neighbour = single.sql("select 7").one(int.class);
    assertThat(failure(failing)).isSameAs(thrown);
    assertThat(await(neighbour)).isEqualTo(7);
  }

  @Test
  void anErrorAfterSomeRowsOrAtCommitFailsTheWholeResult() {
    failsCleanly(db.sql("select 1 / (9000 - generate_series(1, 9000))").list(int.class), "22012");
    observer.run("create table late (n int unique deferrable initially deferred)");
    failsCleanly(db.sql("insert into late values (1), (1) returning n").list(int.class), "23505");
  }

  private Query series(int rows) {
    return db.sql("select generate_series(1, $1::int)", rows);
  }
}
