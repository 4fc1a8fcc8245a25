package dev.penstock.types;

import static dev.penstock.api.Fragment.identifier;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Fragment;
import dev.penstock.api.NamedSql;
import dev.penstock.api.Row;
import dev.penstock.error.PenstockException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Fragments and named parameters. */
class ComposedSqlTest extends Fixture {
  private static final NamedSql INSERT =
      NamedSql.of("insert into stock values (:sku, :on_hand) returning sku");

  record Stock(String sku, int onHand) {}

  public static class StockBean {
    public String sku = "bean";

    public int getOnHand() {
      return 3;
    }

    public String getLabel() {
      throw new AssertionError("The SQL does not ask for it.");
    }
  }

  @BeforeEach
  void createStock() {
    run(
        "create table stock (sku text primary key, on_hand int); insert into stock values ('bolt', 12), ('nut', 40), ('washer', 5)");
  }

  private List<String> skus(Fragment condition) {
    return db.sql(
            Fragment.of(
                "select sku from stock where sku <> $1 and $2 order by $3 desc",
                "washer",
                condition,
                identifier("stock", "on_hand")))
        .list(String.class)
        .join();
  }

  private <T> T one(Class<T> type, Fragment sql) {
    return db.sql(sql).one(type).join();
  }

  private static void assertMismatch(ThrowingCallable call, String... words) {
    assertFails(call)
        .hasMessageContainingAll(words)
        .hasMessageNotContaining("secret")
        .isInstanceOfSatisfying(
            PenstockException.class, e -> assertThat(e.getSqlState()).isEqualTo("07001"));
  }

  @Test
  void conditionsKeepTheirMeaningWhenJoined() {
    Fragment few = Fragment.of("on_hand < $1", 20);
    Fragment named = Fragment.of("sku = $2 or sku = $1", "nut", "washer");
    assertThat(skus(Fragment.and(List.of(Fragment.empty())))).containsExactly("nut", "bolt");
    assertThat(skus(Fragment.or(List.of()))).isEmpty();
    assertThat(skus(Fragment.and(List.of(named)))).containsExactly("nut");
    assertThat(skus(Fragment.and(List.of(named, Fragment.empty(), few)))).isEmpty();
    assertThat(skus(Fragment.or(List.of(named, few)))).containsExactly("nut", "bolt");
  }

  @Test
  void onlyRealPlaceholdersAreRenumbered() {
    Fragment tricky =
        Fragment.of("concat('$1', $$ $1 $$, E'\\'$1', /* $2 */ $1::text) as a$1 -- $3", "!");
    Fragment whole =
        Fragment.of("select $1::int as n,", 5).append(tricky).append(", $1::int as m", 6);
    Row row = one(Row.class, whole);
    assertThat(List.of(row.get("n"), row.get("a$1"), row.get("m")))
        .isEqualTo(List.of(5, "$1 $1 '$1!", 6));
    assertThat(whole.arguments()).containsExactly(5, "!", 6);
  }

  @Test
  void neighboursNeverMergeIntoOneToken() {
    assertThat(one(int.class, Fragment.of("select").append("5-$1", Fragment.of("-1"))))
        .isEqualTo(6);
    assertThat(
            one(
                int.class,
                Fragment.of("select 8/$1", Fragment.of("2")).append("limit").append("$1", 1)))
        .isEqualTo(4);
    assertThat(
            one(
                String.class,
                Fragment.of(
                    "select $1$2 from stock order by 1 limit 1",
                    identifier("sku"),
                    identifier("b"))))
        .isEqualTo("bolt");
    assertThat(one(int.class, Fragment.of("select count(s.$1) from stock s", identifier("sku"))))
        .isEqualTo(3);
  }

  @Test
  void repeatedFragmentIsOneExpression() {
    Fragment bucket = Fragment.of("on_hand / $1", 20);
    assertThat(
            db.sql(Fragment.of("select $1 from stock group by $1 order by $1", bucket))
                .list(int.class)
                .join())
        .containsExactly(0, 2);
  }

  @Test
  void anyNameAndAnyValueStayWhatTheyAre() {
    Random random = new Random(3);
    List<String> parts =
        List.of("\"", "'", "\\", "$1", "$$", "--", "/*", ";", ":a", "\n", " ", "é", "U&", "A", ".");
    for (int round = 0; round < 100; round++) {
      List<String> texts =
          Stream.generate(
                  () ->
                      random
                          .ints(1 + random.nextInt(8), 0, parts.size())
                          .mapToObj(parts::get)
                          .collect(Collectors.joining()))
              .limit(1 + random.nextInt(5))
              .toList();
      Fragment columns =
          Fragment.join(
              ",",
              texts.stream()
                  .map(text -> Fragment.of("$2::text as $1", identifier(text), text))
                  .toList());
      Row row =
          db.sql(NamedSql.of("select :columns"), Map.of("columns", columns)).one(Row.class).join();
      assertThat(row.columns()).isEqualTo(texts);
      assertThat(IntStream.range(0, texts.size()).mapToObj(row::get).toList()).isEqualTo(texts);
    }
  }

  @Test
  void loneNullOrArrayIsOneArgument() {
    assertThat(one(boolean.class, Fragment.of("select $1::int is null", (Object[]) null))).isTrue();
    assertThat(skus(Fragment.of("sku = any($1)", (Object[]) new String[] {"nut", "x"})))
        .containsExactly("nut");
  }

  @Test
  void badFragmentsAreRefusedWhereTheyAreMade() {
    assertMismatch(() -> Fragment.of("a = $2", "secret"), "has $2", "1 argument");
    assertMismatch(() -> Fragment.of("a = '$1'", "secret"), "no $1");
    assertMismatch(() -> Fragment.of("$0"), "has $0");
    assertMismatch(() -> Fragment.of("$99999999999", 1), "counts from $1");
    for (String open : List.of("'a", "\"a", "/* /* */", "$x$ a", "E'\\'")) {
      assertFails(() -> Fragment.of(open)).hasMessageContaining("not closed");
    }
    for (String name : List.of("", "a\0", "é".repeat(32), "\ud800")) {
      assertFails(() -> identifier("shop", name)).isInstanceOf(IllegalArgumentException.class);
    }
    assertThat(Fragment.of("a = $1", "secret")).hasToString("a = $1");
  }

  @Test
  void namesAreFilledFromRecordsBeansAndMaps() {
    Map<String, Object> withNull = new HashMap<>(Map.of("sku", "map"));
    withNull.put("on_hand", null);
    for (Object values : List.of(new Stock("record", 1), new StockBean(), withNull)) {
      db.sql(INSERT, values).count().join();
    }
    assertThat(
            one(
                String.class,
                "select string_agg(s::text, '' order by sku) from stock s where coalesce(on_hand, 0) < 4"))
        .isEqualTo("(bean,3)(map,)(record,1)");
  }

  @Test
  void colonsOfSqlItselfAreLeftAlone() {
    NamedSql sql =
        NamedSql.of(
            """
    select concat(':x', a[1:n], a[:From], a[:From : :to], a[n-1:(n)], :to::text, /* :y */ make_interval(days:=:to))
    from (select array[:From::int, 8, 9] as a, 2 as n) t""");
    assertThat(one(String.class, sql.bind(Map.of("From", 2, "to", 3))))
        .isEqualTo(":x{2,8}8{8,9}{2,8}33 days");
  }

  @Test
  void missingOrUnusedNameIsAnError() {
    record Other(String sku, String note) {}
    assertMismatch(
        () -> INSERT.bind(new Other("secret", "secret")),
        "Other",
        "no value for :on_hand",
        "does not use note");
    assertMismatch(() -> INSERT.bind(Map.of("sku", "secret")), "no value for :on_hand");
    assertMismatch(
        () -> INSERT.bind(Map.of("sku", "secret", "on_hand", 1, "note", 2)), "does not use note");
    assertMismatch(() -> NamedSql.of("select :on_hand").bind(new StockBean()), "does not use sku");
    assertMismatch(() -> INSERT.bind("secret"), "a record, a bean or a Map");
    assertFails(() -> NamedSql.of("select :a, $1")).hasMessageContaining("cannot have $1");
  }

  @Test
  void batchFillsEachElementByName() {
    record Reversed(int onHand, String sku) {}
    List<Object> elements =
        List.of(new Reversed(1, "a"), Map.of("on_hand", 2, "sku", "b"), new Stock("c", 3));
    assertThat(db.batch(INSERT, elements, String.class).join()).containsExactly("a", "b", "c");
    assertThat(
            db.batch(
                    NamedSql.of("delete from stock where on_hand <= :most"),
                    List.of(Map.of("most", 1), Map.of("most", 3)))
                .join())
        .containsExactly(1L, 2L);
  }

  @Test
  void batchWithABadElementRunsNothing() {
    assertMismatch(
        () -> db.batch(INSERT, List.of(new Stock("a", 1), Map.of("sku", "secret"))).join(),
        ":on_hand",
        "batch element 1");
    assertMismatch(
        () ->
            db.batch(INSERT, List.of(Map.of("sku", "secret", "on_hand", Fragment.of("1")))).join(),
        "cannot be a Fragment");
    assertThat(one(int.class, "select count(*) from stock")).isEqualTo(3);
  }
}
