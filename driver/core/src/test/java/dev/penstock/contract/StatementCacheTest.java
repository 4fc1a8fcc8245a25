package dev.penstock.contract;

import static dev.penstock.config.PenstockSessionProperty.STATEMENT_CACHE_SIZE;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.query;
import static dev.penstock.contract.Queries.row;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.submit;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatementCacheTest extends Fixture {
  private static final String STAR = "select * from t";

  @Test
  void repeatedStatementIsPreparedOncePerSetOfTypes() {
    for (int n = 0; n < 5; n++) {
      assertThat(await(value(session, "select $1", n))).isEqualTo(n);
      assertThat(await(value(session, "select $1", (long) n))).isEqualTo((long) n);
    }
    assertThat(prepared(session, "statement = 'select $1'")).isEqualTo(2);
  }

  @Test
  void sizeZeroPreparesNothing() {
    Session uncached = sessionWith(STATEMENT_CACHE_SIZE, 0);
    assertUsable(uncached);
    assertUsable(uncached);
    assertThat(prepared(uncached, "true")).isZero();
  }

  @Test
  void statementsCyclingThroughASmallCacheAreClosed() {
    Session small = sessionWith(STATEMENT_CACHE_SIZE, 2);
    for (int flight = 0; flight < 20; flight++) {
      var answers = IntStream.range(0, 30).mapToObj(n -> value(small, "select " + n % 3)).toList();
      assertThat(answers)
          .map(Stages::await)
          .isEqualTo(IntStream.range(0, 30).mapToObj(n -> n % 3).toList());
      failure(value(small, "select missing"));
    }
    assertThat(prepared(small, "true")).isBetween(1L, 5L);
  }

  @Test
  void failedParseFailsNoNeighbour() {
    holdAtGate(session);
    var tooEarly =
        List.of(value(session, "select count(*) from u"), value(session, "select count(*) from u"));
    execute(session, "create table u ()");
    var inTime = value(session, "select count(*) from u");
    observer.openGate();
    tooEarly.forEach(early -> assertFails(early, "42P01"));
    assertThat(await(inTime)).isEqualTo(0L);
  }

  @Test
  void statementMadeStaleByDdlIsPreparedAgain() {
    cacheThenAddColumn();
    assertThat(row(session, STAR).at("added").get(String.class)).isEqualTo("new");
  }

  @Test
  void staleStatementFailsOnceInATransaction() {
    cacheThenAddColumn();
    execute(session, "begin");
    assertFails(value(session, STAR), "0A000");
    execute(session, "rollback");
    execute(session, "begin");
    assertThat(row(session, STAR).at("added").get(String.class)).isEqualTo("new");
  }

  @Test
  void staleStatementIsNeverReplayedOutOfOrder() {
    cacheThenAddColumn();
    holdAtGate(session);
    var stale = submit(query(session, STAR));
    var behind = insert(session, 2);
    observer.openGate();
    await(behind);
    if (Stages.settle(stale) == null) {
      assertThat(await(stale).size()).isOne();
    } else {
      assertFails(stale, "0A000");
    }
    assertThat(await(query(session, STAR)).size()).isEqualTo(2);
  }

  @Test
  void otherUnsupportedFeatureErrorIsNotRetried() {
    observer.run(
        """
        create sequence calls;
        create function picky() returns int language plpgsql as $$ begin
          if nextval('calls') > 2 then raise feature_not_supported; end if; return 1; end $$""");
    await(value(session, "select picky()"));
    await(value(session, "select picky()"));
    assertFails(value(session, "select picky()"), "0A000");
    assertThat(observer.run("select last_value from calls")).containsExactly(3L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"deallocate all", "discard all"})
  void resetForgetsOnlyStatementsParsedBeforeIt(String reset) {
    await(value(session, "select 'old'"));
    await(value(session, "select 'old'"));
    holdAtGate(session);
    execute(session, reset);
    var behind = value(session, "select 'new'");
    observer.openGate();
    assertThat(await(behind)).isEqualTo("new");

    // In a transaction, a statement that is wrongly thought to exist cannot be retried.
    execute(session, "begin");
    for (String word : List.of("old", "new", "old", "new")) {
      assertThat(await(value(session, "select '" + word + "'"))).isEqualTo(word);
    }
    assertThat(prepared(session, "statement = 'select ''new'''")).isOne();
  }

  @Test
  void statementDeallocatedUnseenIsPreparedAgain() {
    assertUsable(session);
    assertUsable(session);
    await(execute(session, "do $$ begin execute 'deallocate all'; end $$"));
    assertUsable(session);
  }

  private void cacheThenAddColumn() {
    await(insert(session, 1));
    for (int execution = 0; execution < 3; execution++) {
      row(session, STAR);
    }
    observer.run("alter table t add added text default 'new'");
  }

  private static long prepared(Session session, String condition) {
    String count = "select count(*) from pg_prepared_statements where name ^@ 'ps_' and ";
    return (Long) await(value(session, count + condition));
  }
}
