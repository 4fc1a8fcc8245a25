package dev.penstock.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.api.CopyTarget;
import dev.penstock.type.Range;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CopyEncoderTest extends Fixture {
  private static final List<CopyTarget> BOTH_FORMATS =
      List.of(CopyTarget.of("t"), CopyTarget.of("t").asCsv());

  enum Mood {
    SAD,
    GLAD
  }

  record Place(String city, LocalDate since) {}

  record Item(
      long id,
      Optional<String> note,
      double weight,
      BigDecimal unitPrice,
      Instant at,
      Mood mood,
      List<String> tags,
      Place place,
      Range<Integer> span,
      Map<String, Integer> meta) {}

  @Test
  void recordsComeBackAsTheyWent() {
    run(
        """
        create type mood as enum ('sad', 'glad');
        create type place as (city text, since date);
        create table t (meta jsonb, id int8, note text, weight float8, unit_price numeric,
          at timestamptz, mood mood, tags text[], place place, span int4range, extra int default 1)\
        """);
    List<Item> items =
        List.of(
            new Item(
                1,
                Optional.of("a,\"b\"\n"),
                2e23,
                new BigDecimal("1.50"),
                Instant.EPOCH,
                Mood.GLAD,
                Arrays.asList("NULL", null, "", "\\ \""),
                new Place("", LocalDate.of(-43, 3, 15)),
                Range.closedOpen(1, null),
                Map.of("a", 1)),
            new Item(
                2,
                Optional.empty(),
                Double.NaN,
                null,
                null,
                null,
                List.of(),
                new Place(null, null),
                Range.empty(),
                null));
    for (CopyTarget target : BOTH_FORMATS) {
      assertThat(db.copyIn(target, Item.class, items).join()).isEqualTo(2);
      assertThat(db.sql("delete from t returning *").list(Item.class).join()).isEqualTo(items);
    }
  }

  @Test
  void noTextIsTakenForNullOrForTheEnd() {
    run("create table t (note text)");
    List<String> notes = Arrays.asList("", null, "\\.", "a\n\\.\nb", "\\N", "\r", " é ", "last");
    for (CopyTarget target : BOTH_FORMATS) {
      db.copyIn(target, Object[].class, notes.stream().map(note -> new Object[] {note}).toList())
          .join();
      assertThat(db.sql("delete from t returning note").list(String.class).join()).isEqualTo(notes);
    }
  }

  @Test
  void plainStringsAreReadAsTheServerWould() {
    run("create table t (a int2, b numeric, c bool, d date, e timestamptz, f uuid, g int8[])");
    Object[] row = {
      "-007",
      "1.50",
      "true",
      "0044-03-15 BC",
      "2020-01-02 03:04:05.6+05:45",
      "FFFFFFFF-ffff-ffff-0000-000000000001",
      List.of("1", 2)
    };
    BOTH_FORMATS.forEach(
        target -> db.copyIn(target, Object[].class, List.<Object[]>of(row)).join());
    assertThat(one(int.class, "select count(distinct t::text) from t having count(*) = 2")).isOne();
  }

  @Test
  void otherStringsPointToCsv() {
    run("create table t (day date)");
    List<Object[]> rows = List.of(new Object[] {null}, new Object[] {"01/02/2020"});
    assertThatThrownBy(() -> db.copyIn("t", Object[].class, rows).join())
        .hasMessageContainingAll("row 2", "day", "asCsv")
        .hasMessageNotContaining("2020");
    assertThat(db.copyIn(CopyTarget.of("t").asCsv(), Object[].class, rows).join()).isEqualTo(2);
  }

  @Test
  void columnWithNoBinaryFormMakesItCsv() {
    record Doc(LocalDate day, String words) {}
    run("create table t (day date, words tsvector)");
    Doc doc = new Doc(LocalDate.EPOCH, "'a' 'b'");
    db.copyIn("t", Doc.class, List.of(doc)).join();
    assertThat(one(Doc.class, "table t")).isEqualTo(doc);
  }

  @Test
  void namedColumnsLeaveOutAGeneratedOne() {
    record Square(int side, int area) {}
    run("create table t (side int, area int generated always as (side * side) stored)");
    db.copyIn(CopyTarget.of("t", "side"), Square.class, List.of(new Square(3, 0))).join();
    assertThat(one(Square.class, "table t")).isEqualTo(new Square(3, 9));
  }

  @Test
  void whatDoesNotFitIsNamed() {
    record Wide(long qty) {}
    record Stray(int shipTo) {}
    run("create table t (qty int2)");
    assertThatThrownBy(
            () -> db.copyIn("t", Wide.class, List.of(new Wide(1), new Wide(98_765))).join())
        .hasMessageContainingAll("row 2", "qty")
        .hasMessageNotContaining("98765");
    assertThatThrownBy(() -> db.copyIn("t", Stray.class, List.of(new Stray(1))).join())
        .hasMessageContaining("Stray.shipTo needs a column ship_to; the table has qty.");
    assertThatThrownBy(
            () -> db.copyIn(CopyTarget.of("t", "qty"), Stray.class, List.<Stray>of()).join())
        .hasMessageContaining("Stray has no component for the column qty.");
    assertThatThrownBy(
            () -> db.copyIn("t", Object[].class, List.<Object[]>of(new Object[2])).join())
        .hasMessageContainingAll("row 1", "2 values");
    assertThat(one(int.class, "select count(*) from t")).isZero();
  }
}
