package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Query;
import dev.penstock.api.Row;
import dev.penstock.api.Tx;
import dev.penstock.contract.Stages;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SchemaChangeTest extends Fixture {
  private static final String ALL = "select * from u";

  record Pair(int a, int b) {}

  @BeforeEach
  void cacheTheStatement() {
    observer.run("create table u as select 1 as a");
    for (int run = 0; run < 3; run++) {
      await(single.sql(ALL).one(Row.class));
    }
  }

  @Test
  void pipelinedStatementsArePreparedAgain() {
    addColumn();
    var rows = Stream.generate(() -> single.sql(ALL).one(Pair.class)).limit(20).toList();
    assertThat(rows).map(Stages::await).containsOnly(new Pair(1, 2));
  }

  @Test
  void aChangedColumnTypeIsReadAsTheNewType() {
    observer.run("alter table u alter a type text using 'one'");
    assertThat(await(single.sql(ALL).one(Row.class)).get("a")).isEqualTo("one");
  }

  @Test
  void aStatementThatIsPreparedAgainWritesOnce() {
    Query write = single.sql("insert into u (a) values ($1) returning *", 5);
    await(write.one(Row.class));
    await(write.one(Row.class));
    addColumn();
    assertThat(await(write.one(Pair.class))).isEqualTo(new Pair(5, 2));
    assertThat(observer.run("select a from u")).containsExactly(1, 5, 5, 5);
  }

  @Test
  void aStreamIsPreparedAgain() {
    addColumn();
    assertThat(single.sql(ALL).stream(Pair.class)).containsExactly(new Pair(1, 2));
  }

  @Test
  void atomicallyIsPreparedAgainAndWritesOnce() {
    addColumn();
    assertThat(await(single.atomically(single.sql(INSERT, 1), single.sql(ALL))))
        .containsExactly(1L, 1L);
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void aBatchIsPreparedAgain() {
    String sql = "select * from u where a = $1";
    await(single.batch(sql, List.of(1, 1), Row.class));
    addColumn();
    assertThat(await(single.batch(sql, List.of(1, 1), Pair.class)))
        .containsExactly(new Pair(1, 2), new Pair(1, 2));
  }

  @Test
  void aTransactionWithASecondAttemptGetsPastTheChange() {
    addColumn();
    var pair =
        single.transaction(
            Tx.defaults().attempts(2),
            tx -> insert(tx, 1).thenCompose(n -> tx.sql(ALL).one(Pair.class)));
    assertThat(await(pair)).isEqualTo(new Pair(1, 2));
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void aDroppedTableFailsUntilItIsBack() {
    observer.run("drop table u");
    failsCleanly(single.sql(ALL).count(), "42P01");
    observer.run("create table u as select 4 as b, 3 as a");
    assertThat(await(single.sql(ALL).one(Pair.class))).isEqualTo(new Pair(3, 4));
  }

  @Test
  void copyFollowsAChangedTable() {
    await(single.copyIn("u", Object[].class, List.<Object[]>of(new Object[] {2})));
    observer.run("alter table u alter a type float4, add b int");
    await(single.copyIn("u", Object[].class, List.<Object[]>of(new Object[] {3, 4})));
    assertThat(observer.run("select a from u order by a")).containsExactly(1f, 2f, 3f);
  }

  @Test
  void aTransactionMayChangeATableAndReadIt() {
    Pair pair =
        single.transactionBlocking(
            tx -> {
              tx.sql(ALL).count();
              tx.sql("alter table u add b int default 2").count();
              return tx.sql(ALL).one(Pair.class).join();
            });
    assertThat(pair).isEqualTo(new Pair(1, 2));
  }

  @Test
  void aSessionsStatementIsPreparedAgain() {
    addColumn();
    Pair pair = single.sessionBlocking(session -> session.sql(ALL).one(Pair.class).join());
    assertThat(pair).isEqualTo(new Pair(1, 2));
  }

  private static void addColumn() {
    observer.run("alter table u add b int default 2");
  }
}
