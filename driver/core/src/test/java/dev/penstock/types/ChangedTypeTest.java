package dev.penstock.types;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Query;
import dev.penstock.type.Range;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Types that change or come into being under a connection that has cached statements. */
class ChangedTypeTest extends Fixture {
  record Two(int a, int b) {}

  record Three(int a, int b, Integer c) {}

  record Swapped(int b, Integer c) {}

  enum Size {
    SMALL
  }

  @BeforeEach
  void createTypes() {
    run(
        """
        create type pair as (a int, b int);
        create type outer_pair as (pairs pair[]);
        create table kept (value pair);
        insert into kept values ('(1,2)')
        """);
  }

  private <T> void assertTwice(T expected, Class<T> type, String sql, Object... arguments) {
    for (int execution = 0; execution < 2; execution++) {
      assertThat(one(type, sql, arguments)).isEqualTo(expected);
    }
  }

  @Test
  void anAddedAttributeArrives() {
    assertTwice(new Two(1, 2), Two.class, "table kept");
    runElsewhere("alter type pair add attribute c int; update kept set value.c = 3");
    assertTwice(new Three(1, 2, 3), Three.class, "table kept");
    assertTwice("(1,2,3)", String.class, "table kept");
  }

  @Test
  void valuesFollowTheirNamesWhenTheCountStaysTheSame() {
    assertTwice(new Two(1, 2), Two.class, "table kept");
    runElsewhere(
        "alter type pair drop attribute a, add attribute c int; update kept set value.c = 3");
    assertFails(() -> one(Two.class, "table kept")).hasMessageContaining("Two");
    assertTwice(new Swapped(2, 3), Swapped.class, "table kept");
  }

  @Test
  void attributesThatSwapNamesAreNoticedDeepInside() {
    record Outer(List<Two> pairs) {}
    String sql = "select array[row(array[value])::outer_pair] from kept";
    assertTwice(new Outer[] {new Outer(List.of(new Two(1, 2)))}, Outer[].class, sql);
    runElsewhere(
        """
        alter type pair rename attribute a to x; alter type pair rename attribute b to a;
        alter type pair rename attribute x to b
        """);
    assertTwice(new Outer[] {new Outer(List.of(new Two(2, 1)))}, Outer[].class, sql);
  }

  @Test
  void anArgumentFollowsAnAddedAttribute() {
    String sql = "select to_json($1::pair)::text";
    assertTwice("{\"a\":1,\"b\":2}", String.class, sql, new Two(1, 2));
    runElsewhere("alter type pair add attribute c int");
    assertTwice("{\"a\":1,\"b\":2,\"c\":3}", String.class, sql, new Three(1, 2, 3));
  }

  @Test
  void anArgumentIsNeverStoredUnderOtherNames() {
    String sql = "update kept set value = $1 returning 1";
    assertTwice(1, Integer.class, sql, new Two(5, 6));
    runElsewhere("alter type pair drop attribute a, add attribute c int");
    assertFails(() -> one(Integer.class, sql, new Two(7, 8))).hasMessageContaining("$1");
    assertThat(one(String.class, "select value::text from kept")).isEqualTo("(6,)");
    assertTwice(1, Integer.class, sql, new Swapped(8, 9));
    assertThat(one(String.class, "select value::text from kept")).isEqualTo("(8,9)");
  }

  @Test
  void aSchemaThatIsMadeAgainNeedsNoRestart() {
    String create =
        """
        drop schema public cascade; create schema public;
        create type size as enum ('small'); create type pair as (a int, b int);
        create domain count as int; create type span as range (subtype = count)
        """;
    for (int generation = 0; generation < 3; generation++) {
      runElsewhere(create);
      assertTwice(Size.SMALL, Size.class, "select $1::size", Size.SMALL);
      assertTwice(new Two(1, 2), Two.class, "select ($1::pair[])[1]", List.of(new Two(1, 2)));
      assertTwice(new int[] {1}, int[].class, "select '{1}'::count[]");
      assertTwice(Range.open(1, 5), Range.class, "select $1::span", Range.open(1, 5));
    }
  }

  @Test
  void typesMadeInAnOpenTransactionWorkThere() {
    record Parcel(Size size, List<Two> pairs) {}
    Parcel parcel = new Parcel(Size.SMALL, List.of(new Two(1, 2)));
    for (int attempt = 0; attempt < 2; attempt++) {
      assertFails(
              () ->
                  db.transactionBlocking(
                      tx -> {
                        tx.script("create type size as enum ('small')");
                        tx.script("create type parcel as (size size, pairs pair[])");
                        Query echo = tx.sql("select $1::parcel", parcel);
                        assertThat(echo.one(Parcel.class).join()).isEqualTo(parcel);
                        assertThat(echo.one(Parcel.class).join()).isEqualTo(parcel);
                        throw new IllegalStateException("roll back");
                      }))
          .as("attempt %s", attempt)
          .hasMessage("roll back");
    }
  }

  @Test
  void aTypeAlteredInAnOpenTransactionIsReadAnewThere() {
    assertTwice(new Two(1, 2), Two.class, "table kept");
    Swapped read =
        db.transactionBlocking(
            tx -> {
              tx.script("alter type pair drop attribute a, add attribute c int");
              return tx.sql("table kept").one(Swapped.class).join();
            });
    assertThat(read).isEqualTo(new Swapped(2, null));
  }
}
