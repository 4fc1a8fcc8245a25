package dev.penstock.everyday;

import static dev.penstock.config.PenstockSessionProperty.CALLER_STACKS;
import static dev.penstock.contract.Stages.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Notice;
import dev.penstock.error.PenstockException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ReportingTest extends Fixture {
  @Test
  void anErrorHasTheServersFieldsAndTheStatement() {
    await(insert(db, 1));
    PenstockException duplicate = failsCleanly(insert(db, 1), "23505");
    assertThat(duplicate.getConstraint()).isEqualTo("t_n_key");
    assertThat(duplicate.getTable()).isEqualTo("t");
    assertThat(duplicate.getSqlString()).isEqualTo(INSERT);
    assertThat(duplicate.getSuppressed()).isEmpty();
    assertThat(fails(db.sql("select nothing").count(), "42703").getPosition()).isEqualTo(7);
  }

  @Test
  void aHandlerOnTheFutureItselfGetsTheErrorUnwrapped() {
    for (var future :
        List.of(
            db.sql("select 1 / 0").one(int.class),
            db.script("select 1 / 0"),
            db.batch("select 1 / $1", List.of(0)),
            db.atomically(db.sql("select 1 / 0")),
            db.session(session -> session.sql("select 1 / 0").count().thenApply(n -> n)),
            db.transaction(tx -> tx.sql("select 1 / 0").count().thenApply(n -> n)))) {
      assertThat(await(future.<Throwable>handle((value, e) -> e)))
          .isInstanceOf(PenstockException.class);
    }
  }

  @Test
  void onRequestAnErrorCarriesTheCallersStack() {
    Database traced = open(builder().property(CALLER_STACKS, true));
    for (var future :
        List.of(
            traced.sql("select 1 / 0").count(),
            traced.script("select 1 / 0"),
            traced.batch("select 1 / $1", List.of(0)))) {
      assertThat(fails(future, "22012").getSuppressed()[0])
          .hasStackTraceContaining("onRequestAnErrorCarriesTheCallersStack");
    }
  }

  @Test
  void aRefusedLoginFailsEveryKindOfWorkWithoutThePassword() {
    Database refused = open(Penstock.builder().url(server.url()).password("not-this-one"));
    for (var future :
        List.of(
            refused.sql("select 1").count(),
            refused.transaction(tx -> tx.sql("select 1").count()),
            refused.copyOut("copy t to stdout", OutputStream.nullOutputStream()),
            Recorder.all(refused.sql("select 1").publish(int.class)),
            refused.listen("news", notification -> {}, () -> {}))) {
      assertThat(failsCleanly(future, "28P01"))
          .hasMessageContaining(server.user())
          .hasMessageNotContaining("not-this-one");
    }
  }

  @Test
  void noticesArriveBeforeTheirStatementCompletes() {
    var notices = new CopyOnWriteArrayList<Notice>();
    Database heard = open(builder().onNotice(notices::add));
    await(heard.sql("do $$ begin raise warning 'low' using hint = 'refill'; end $$").count());
    await(heard.transaction(tx -> tx.script("drop table if exists absent")));

    assertThat(notices).map(Notice::severity).containsExactly("WARNING", "NOTICE");
    assertThat(notices.get(0).message()).isEqualTo("low");
    assertThat(notices.get(0).sqlState()).isEqualTo("01000");
    assertThat(notices.get(0).fields()).containsEntry('H', "refill");
  }

  @Test
  void aThrowingNoticeListenerFailsNothing() {
    Database heard =
        open(
            builder()
                .onNotice(
                    notice -> {
                      throw new IllegalStateException("listener");
                    }));
    assertThat(await(heard.sql("drop table if exists absent").count())).isZero();
  }
}
