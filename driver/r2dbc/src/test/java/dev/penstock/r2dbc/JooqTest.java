package dev.penstock.r2dbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.table;

import dev.penstock.error.PenstockException;
import java.util.Map;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.SQLDialect;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

class JooqTest extends Fixture {
  private static final Table<?> ITEM = table("item");
  private static final Field<Integer> ID = field("id", Integer.class);
  private static final Field<Integer> N = field("n", Integer.class);

  private final DSLContext jooq = DSL.using(PenstockConnectionFactory.of(OTHER));

  @Test
  void runsQueries() {
    assertThat(jooq.family()).isEqualTo(SQLDialect.POSTGRES);
    assertThat(all(jooq.insertInto(ITEM, N).values(10).values((Integer) null).returningResult(ID)))
        .map(Record1::value1)
        .containsExactly(1, 2);
    assertThat(all(jooq.batch(jooq.insertInto(ITEM, N).values(0)).bind(20).bind(30)))
        .containsExactly(1, 1);
    assertThat(await(jooq.deleteFrom(ITEM).where(N.isNull()))).isEqualTo(1);
    assertThat(all(jooq.select(N).from(ITEM).where(N.gt(10)).orderBy(N)))
        .map(Record1::value1)
        .containsExactly(20, 30);
    assertThat(await(jooq.resultQuery("select 1::int8 as a, 'x' as b")).intoMap())
        .isEqualTo(Map.of("a", 1L, "b", "x"));
  }

  @Test
  void commitsOrRollsBack() {
    all(insertInTransaction(1));

    assertThatThrownBy(() -> all(insertInTransaction(2, 1)))
        .hasRootCauseInstanceOf(PenstockException.class);
    assertThat(committed()).containsExactly(1);
  }

  private Publisher<Integer> insertInTransaction(Integer... values) {
    return jooq.transactionPublisher(
        tx -> Flux.just(values).concatMap(n -> tx.dsl().insertInto(ITEM, N).values(n)));
  }
}
