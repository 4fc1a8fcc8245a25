package dev.penstock.internal.sql;

import static dev.penstock.internal.sql.Effect.BEGINS_TRANSACTION;
import static dev.penstock.internal.sql.Effect.CHAINS;
import static dev.penstock.internal.sql.Effect.CHANGES_FLOAT_DIGITS;
import static dev.penstock.internal.sql.Effect.CHANGES_PARSING;
import static dev.penstock.internal.sql.Effect.CHANGES_SCHEMA;
import static dev.penstock.internal.sql.Effect.CHANGES_TEXT_FORMAT;
import static dev.penstock.internal.sql.Effect.COMMITS_ITSELF;
import static dev.penstock.internal.sql.Effect.COPIES_IN;
import static dev.penstock.internal.sql.Effect.COPIES_OUT;
import static dev.penstock.internal.sql.Effect.ENDS_PREPARED;
import static dev.penstock.internal.sql.Effect.ENDS_TRANSACTION;
import static dev.penstock.internal.sql.Effect.ESCAPES_ROLLBACK;
import static dev.penstock.internal.sql.Effect.NEEDS_SESSION;
import static dev.penstock.internal.sql.Effect.READS_LAST_NUMBER;
import static dev.penstock.internal.sql.Effect.RETURNING;
import static dev.penstock.internal.sql.Effect.ROLLS_BACK_TO_SAVEPOINT;
import static dev.penstock.internal.sql.Effect.UNSTABLE_LITERAL;
import static dev.penstock.internal.sql.Effect.WRITES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTest {
  private static Arguments text(String sql, Effect... effects) {
    return arguments(sql, List.of(effects));
  }

  static Stream<Arguments> effects() {
    return Stream.of(
        text("select temp, role, schema, \"drop\", 'create table' from t -- set_config("),
        text("select a as insert, t.update, delete from t for no key update"),
        text("with a as (select 1 as update) select * from a for update"),
        text("/* a /* nested */ drop table t; */ select $$; commit; $$"),
        text("select pg_advisory_xact_lock(1)"),
        text("with gone as (delete from t returning *) select * from gone", WRITES),
        text("with a as (select 1) update only s.t as x set n = 1 returning n", WRITES, RETURNING),
        text("explain analyze insert into t values (1)", WRITES),
        text("create temp table a (n int) on commit drop", WRITES, CHANGES_PARSING),
        text("select 1 into temp a", NEEDS_SESSION, WRITES, CHANGES_PARSING),
        text("select 1 into temp from t", WRITES, CHANGES_SCHEMA),
        text("create table pg_temp.a ()", WRITES, CHANGES_SCHEMA, CHANGES_PARSING),
        text("alter table t add temp int", WRITES, CHANGES_SCHEMA),
        text("create unique index concurrently on t (n)", WRITES, COMMITS_ITSELF),
        text("refresh materialized view concurrently v", WRITES),
        text("drop database d", WRITES, COMMITS_ITSELF),
        text("call p()", CHANGES_PARSING, WRITES, COMMITS_ITSELF),
        text("start transaction", BEGINS_TRANSACTION),
        text("end and no chain", ENDS_TRANSACTION),
        text("abort /**/ and chain", ENDS_TRANSACTION, CHAINS),
        text("rollback work to s", ROLLS_BACK_TO_SAVEPOINT),
        text("prepare transaction 'x'", ENDS_TRANSACTION),
        text("prepare transaction as select 1", NEEDS_SESSION),
        text("commit prepared 'x'", WRITES, COMMITS_ITSELF, ENDS_PREPARED),
        text("set local work_mem = 64"),
        text("set local.x = 1", NEEDS_SESSION),
        text("set local role r", CHANGES_PARSING),
        text("set names 'latin1'", NEEDS_SESSION, CHANGES_TEXT_FORMAT),
        text("select set_config('app.tenant', $1, true)"),
        text("select pg_catalog.SET_CONFIG(E'Search\\137path', $1, true)", CHANGES_PARSING),
        text("set local extra_float_digits = 0", CHANGES_FLOAT_DIGITS),
        text("select set_config('a.b', f(true), false)", NEEDS_SESSION),
        text("select set_config('a.b', f(false), true)"),
        text("select lastval()", READS_LAST_NUMBER),
        text("select moment 'now'::text", UNSTABLE_LITERAL),
        text("select pg_drop_replication_slot('s')", ESCAPES_ROLLBACK),
        text("select setval('s', 1)", ESCAPES_ROLLBACK),
        text("copy t from stdin", WRITES, COPIES_IN),
        text("copy (select a is distinct from b from t) to stdout", COPIES_OUT),
        text("copy t to '/a'", ESCAPES_ROLLBACK),
        text("declare c scroll cursor with hold for select 1", NEEDS_SESSION),
        text("select * from t where at > 'Today'", UNSTABLE_LITERAL),
        text("select timestamptz '2020-01-01 00:00'", UNSTABLE_LITERAL),
        text("select 'today'::text, interval '1 day', 'nowhere'"));
  }

  @ParameterizedTest
  @MethodSource("effects")
  void onlyKeywordsHaveEffects(String text, List<Effect> expected) {
    Sql sql = Sql.of(text);
    assertThat(Stream.of(Effect.values()).filter(sql::has))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void aRoutinesBodyAndARulesActionsAreOneStatement() {
    Sql sql =
        Sql.of(
            """
        create or replace function f(int) returns int begin atomic
          select case when $1 > 0 then 1 end; select 2; end;;
        create rule r as on insert to t do also (notify a; notify b); (SELECT $2) -- last
        """);

    assertThat(sql.statements().map(each -> each.verb()))
        .containsExactly("create", "create", "select");
    assertThat(sql.text().substring(sql.end())).isEqualTo(" -- last\n");
    assertThat(sql.placeholders()).isEqualTo(2);
    assertThat(sql.missingPlaceholder(1)).isOne();
  }

  @Test
  void functionsAreNamedWithoutTheirSchemas() {
    Sql sql =
        Sql.of("insert into t (a) select s.F(1), \"G\"(2) /* h(3) */ where exists (select 'i(4)')");
    assertThat(sql.functions()).containsExactly("f", "G");
  }

  @Test
  void anyTextIsReadToItsEndInTokensThatDoNotOverlap() {
    String[] pieces =
        ("' '' \" $ $$ $a$ $1 \\ /* */ -- ; ( ) . e u& b 0x 1e é \uD83D uescape"
                + " create function begin atomic end set_config with update into copy to")
            .split(" ");
    Random random = new Random(1);
    for (int round = 0; round < 30_000; round++) {
      String text =
          random
              .ints(random.nextInt(14), 0, pieces.length)
              .mapToObj(i -> pieces[i] + List.of("", "", " ", "\n").get(random.nextInt(4)))
              .collect(Collectors.joining());
      Lexer lexer = new Lexer(text, round % 2 == 0);
      int end = 0;
      while (lexer.next() != Token.END) {
        assertThat(text.substring(end, lexer.start()).isBlank() && lexer.end() > lexer.start())
            .as(text)
            .isTrue();
        end = lexer.end();
      }
      assertThat(text.substring(end)).as(text).isBlank();
      assertThat(Sql.of(text).end()).as(text).isLessThanOrEqualTo(end);
    }
  }

  /**
   * Recursion would overflow the stack, and quadratic work would take hours. The size is 100 MB
   * under {@code -Dpenstock.fuzzRounds=100}.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "(",
        "/*",
        "$a$b",
        "$1",
        "'a'\n",
        "'\\",
        ";",
        "update ",
        "U&'a' uescape ",
        "set_config(",
        "set_config(/**/",
        "'1'::",
        "'a' --\n",
        "into ",
        "a1",
        "'1'/*"
      })
  @Timeout(300)
  void aLongRepetitionIsReadInOnePass(String piece) {
    int size = Integer.getInteger("penstock.fuzzRounds", 1) << 20;
    Sql sql = Sql.of("with " + piece.repeat(size / piece.length()));
    assertThat(sql.verb()).isEqualTo("with");
    assertThat(sql.statementCount()).isOne();
  }
}
