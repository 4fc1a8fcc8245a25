package dev.penstock.types;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Fragment;
import dev.penstock.testkit.PgBouncer;
import dev.penstock.type.Json;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** SQL that implies no type for a parameter either runs, or its error says what to write. */
class TypeInferenceTest extends Fixture {
  enum Mood {
    SAD,
    GLAD
  }

  record Id(long value) {}

  record Code(String value) {}

  @BeforeEach
  void createPets() {
    run(
        "create table pet (kind text, age int, mood mood); insert into pet values ('cat', 3, 'sad'), ('dog', 9, 'glad')");
  }

  /** New and cached, each in a transaction, which a failed attempt would have aborted. */
  private void assertYields(Object expected, String sql, Object... arguments) {
    for (int execution = 0; execution < 2; execution++) {
      assertThat(db.transaction(tx -> tx.sql(sql, arguments).one(Object.class)).join())
          .as(sql)
          .isEqualTo(expected);
    }
  }

  @Test
  void optionalFilterTakesItsTypeFromTheColumn() {
    Object[][] filters = {
      {"kind", "cat"},
      {"age", 3},
      {"age", "3"},
      {"age", new Id(3)},
      {"mood", Mood.SAD},
      {"mood", "sad"}
    };
    for (Object[] filter : filters) {
      String sql =
          "select count(*) from pet where ($1 IS /* ! */ NULL or %s = $1) and kind <> $2"
              .formatted(filter[0]);
      assertYields(2L, sql, null, "fox");
      assertYields(1L, sql, filter[1], "fox");
      assertYields(2L, sql, null, "fox");
    }
  }

  @Test
  void optionalListTakesItsTypeFromTheColumn() {
    String sql =
        "select count(*) from pet where $1 isnull or cardinality($1) = 0 or mood = any($1)";
    assertYields(2L, sql, (Object) null);
    assertYields(2L, sql, List.of());
    assertYields(1L, sql, List.of(Mood.GLAD));
    assertYields(1L, sql, List.of("sad"));
  }

  @Test
  void optionalFilterFollowsAChangeOfTheColumnsType() {
    String sql = "select count(*) from pet where $1 is null or age = $1";
    assertYields(1L, sql, "003");
    assertYields(2L, sql, (Object) null);
    runElsewhere("alter table pet alter age type text");
    assertThat(one(int.class, sql, "003")).isZero();
    assertThat(one(int.class, sql, (Object) null)).isEqualTo(2);
  }

  @Test
  void optionalFilterWorksInABatchAndWithATimeout() {
    String sql = "update pet set kind = kind where $1 is null or age = $1";
    assertThat(db.batch(sql, Arrays.asList(null, 3, "9", null, 4)).join())
        .containsExactly(2L, 1L, 1L, 2L, 0L);
    assertThat(db.sql(sql, "3").timeout(Duration.ofSeconds(30)).count().join()).isOne();
  }

  @Test
  void allOfItWorksBehindPgBouncer() {
    try (PgBouncer bouncer = PgBouncer.withPreparedStatements(server, Map.of());
        Database pooled = Penstock.connect(bouncer.url() + "?transaction_pooling=true")) {
      db = pooled;
      String sql = "select count(*) from (values (3), (9)) pet (age) where $1 is null or age = $1";
      assertYields(2L, sql, (Object) null);
      assertYields(1L, sql, "3");
      assertYields(2L, "select count(*) from unnest($1)", List.of("a", "b"));
      assertYields(true, "select $1 < $2", new Id(9), new Id(10));
    }
  }

  @Test
  void functionsOfAnyTypeTakeAValuesOwn() {
    assertYields(true, "select $1 is not null", "a");
    assertYields("a-", "select concat($1, '-', $2)", "a", null);
    assertYields("a b", "select format($1, $2, $3)", "%s %s", "a", new Code("b"));
    assertYields("\"[1]\"", "select pg_catalog.to_jsonb($1)", "[1]");
    assertYields(
        "[7, \"SAD\", null, [\"a\"], [1]]",
        "select jsonb_build_array($1, $2, $3, $4, $5)",
        new Id(7),
        Mood.SAD,
        null,
        List.of("a"),
        List.of(new Id(1)));
    assertYields("ab", "select string_agg(x, '') from unnest($1) x", List.of("a", "b"));
    assertYields(
        "a1b2",
        "select string_agg(x || n, '') from unnest($1, $2) t (x, n)",
        new String[] {"a", "b"},
        List.of(1, 2));
    assertYields(0L, "select count(*) from unnest($1)", List.of());
    assertYields(2, "select array_length($1, $2)", "{a,b}", "1");
  }

  @Test
  void placeholderThatHasATypeElsewhereKeepsIt() {
    assertYields(
        "4 03", "select (age + $1) || ' ' || concat(0, $1) from (values (1)) t (age)", "03");
    assertYields("1", "select concat($1) where 1 = $1", "01");
  }

  @Test
  void wrapperHasItsValuesTypeWhereNothingImpliesOne() {
    assertYields(7L, "select $1", new Id(7));
    assertYields("007", "select $1", new Code("007"));
    assertYields(true, "select $1 < $2", new Id(9), new Id(10));
  }

  @Test
  void whatCannotRunShowsTheCast() {
    run("create function same(anyelement) returns anyelement language sql as 'select $1'");
    assertFails(() -> one(String.class, "select $1::int, same($2)", 1, "a"))
        .hasMessageContaining("as in $2::text.");
    assertFails(() -> one(String.class, "select same($1)", List.of("a")))
        .hasMessageContaining("$1::text[]");
    assertFails(() -> one(String.class, "select $1 + $2", null, null))
        .hasMessageContainingAll("$1::", "$2::");
    assertFails(() -> db.batch("select same($1)", List.of("a")).join())
        .hasMessageContaining("$1::text");
    assertFails(() -> db.sql("select same($1)", "a").timeout(Duration.ofSeconds(30)).count().join())
        .hasMessageContaining("$1::text");
    assertFails(() -> one(String.class, "select $1::int, $2", 1, Map.of("a", 1)))
        .hasMessageContaining("$2::jsonb");
    // As text, either would become a JSON string.
    for (Object json : List.of(new Json(List.of(1)), Map.of("a", 1))) {
      assertFails(() -> one(String.class, "select jsonb_build_array($1)", json))
          .hasMessageContaining("$1::jsonb");
    }
  }

  @Test
  void listInInPointsToAny() {
    for (Object list : List.of(List.of(1, 2), List.of(), new int[] {1}, List.of(new Id(1)))) {
      assertFails(
              () ->
                  one(
                      int.class,
                      "select age from pet where kind = $1 and age in ($2)",
                      "cat",
                      list))
          .hasMessageContaining("= any($2)");
    }
    assertFails(() -> one(int.class, "select age from pet where kind not in ($1)", List.of("a")))
        .hasMessageContaining("<> all($1)");
    assertYields(true, "select array['a'] in ($1)", List.of("a"));
    assertYields(true, "select 'a' in ($1)", "a");
  }

  @Test
  void fragmentIsRefusedAsAValue() {
    assertFails(() -> one(int.class, "select 1 where $1", Fragment.of("true")))
        .hasMessageContaining("Fragment.of");
  }

  @Test
  void copyFillsATableWithAReservedName() {
    record User(int id) {}
    run("create table \"user\" (id int)");
    for (String name : List.of("user", "Public.USER", "\"user\"")) {
      db.copyIn(name, User.class, List.of(new User(1))).join();
    }
    assertYields(3L, "select count(*) from \"user\"");
  }
}
