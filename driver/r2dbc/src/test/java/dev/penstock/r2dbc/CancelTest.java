package dev.penstock.r2dbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.PgBouncer;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactories;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/** Each read here would outlast the test's timeout if it were not stopped. */
class CancelTest extends Fixture {
  private static final String ENDLESS = "select generate_series(1, 100000000000)";
  private static final String ASLEEP = "select pg_sleep(600)::text";
  private static final String WRITERS =
      """
        create or replace function slow_add(int) returns int language sql
          as 'select pg_sleep(0.005); insert into item (n) values ($1) returning n';
        create or replace function add_all() returns void language sql
          as 'insert into item (n) select generate_series(1, 100)';
        create or replace view adding as
          select slow_add(n), repeat('x', 10000) from generate_series(1, 100) n
        """;

  private static void awaitSleeper() {
    String sleepers = "select count(*) from pg_stat_activity where wait_event = 'PgSleep'";
    while (OTHER.sql(sleepers).one(Long.class).join() == 0) {
      Thread.onSpinWait();
    }
  }

  @Test
  void aReadStopsAndTheNextStatementIsUnharmed() {
    Flux<Long> both =
        column(sql(ENDLESS), Long.class).take(1).concatWith(column(sql("select 7"), Long.class));

    assertThat(all(both)).containsExactly(1L, 7L);
  }

  @Test
  void aReadThatHasNoRowYetStopsThoughItHoldsThePoolsOnlyConnection() {
    try (Database db = Penstock.builder().url(SERVER.url()).maxConnections(1).build()) {
      Disposable read =
          Flux.usingWhen(
                  PenstockConnectionFactory.of(db).create(),
                  on -> column(on.createStatement(ASLEEP), String.class),
                  Connection::close)
              .subscribe();
      awaitSleeper();
      read.dispose();

      assertThat(db.sql("select 1").one(Integer.class).join()).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select slow_add(n), repeat('x', 10000) from generate_series(1, 100) n",
        "select * from adding",
        "select n, repeat('x', 10000), pg_sleep(0.005), case when n = 100 then add_all() end"
            + " from generate_series(1, 100) n"
      })
  void aSelectThatWritesRunsToItsEnd(String select) {
    run(WRITERS);

    assertThat(await(column(sql(select), Integer.class))).isOne();

    assertThat(text(connection, "select count(*) from item")).isEqualTo("100");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReadInATransactionStopsWhenThatRollsBack(boolean byClosing) {
    await(connection.beginTransaction());
    Disposable read = column(sql(ASLEEP), String.class).subscribe();
    awaitSleeper();
    read.dispose();

    await(byClosing ? connection.close() : connection.rollbackTransaction());

    assertThat(
            OTHER.sql("select from pg_stat_activity where wait_event = 'PgSleep'").count().join())
        .isZero();
  }

  @Test
  void aSlowReadInATransactionThatGoesOnIsLeftToEnd() {
    await(connection.beginTransaction());
    run("insert into item (n) values (1)");
    column(sql("select pg_sleep(0.4)::text"), String.class).subscribe().dispose();

    await(connection.commitTransaction());

    assertThat(committed()).containsExactly(1);
  }

  @Test
  void behindAPoolerAReadStopsAndAViewThatWritesDoesNot() {
    run(WRITERS);
    try (PgBouncer pooler = PgBouncer.withoutPreparedStatements(SERVER, Map.of())) {
      String url = url("penstock", pooler.port()) + "?transaction_pooling=true";
      Connection pooled = await(ConnectionFactories.get(url).create());

      assertThat(await(column(pooled.createStatement(ENDLESS), Long.class))).isOne();
      assertThat(await(column(pooled.createStatement("select * from adding"), Integer.class)))
          .isOne();

      assertThat(text(pooled, "select count(*) from item")).isEqualTo("100");
      await(pooled.close());
    }
  }

  @Test
  void theQuestionLeavesNoConnectionOpen() {
    String url = url("penstock", SERVER.port()) + "?applicationName=asking";
    Connection own = await(ConnectionFactories.get(url).create());
    await(column(own.createStatement(ENDLESS), Long.class));
    assertThat(text(own, "select 7")).isEqualTo("7");

    while (OTHER
            .sql("select from pg_stat_activity where application_name = 'asking'")
            .count()
            .join()
        != 1) {
      Thread.onSpinWait();
    }
    await(own.close());
  }
}
