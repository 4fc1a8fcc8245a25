package dev.penstock.types;

import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.type.Range;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;

class RangeTest extends Fixture {
  @Test
  void everyBuiltInRangeAndMultirange() {
    LocalDateTime noon = LocalDateTime.parse("2020-02-29T12:00");
    check("int4", "[1,5)", Range.closedOpen(1, 5));
    check("int8", "(,5000000000)", Range.open(null, 5_000_000_000L));
    check("num", "(0.10,1.5]", Range.openClosed(new BigDecimal("0.10"), new BigDecimal("1.5")));
    check("date", "[0044-03-15 BC,)", Range.closedOpen(LocalDate.of(-43, 3, 15), null));
    check("ts", "[2020-02-29 12:00,infinity]", Range.closed(noon, LocalDateTime.MAX));
    check("tstz", "(2020-02-29 13:00+01,)", Range.open(noon.atOffset(UTC), null));
    check("int4", "(,)", Range.open(null, null));
  }

  private void check(String prefix, String literal, Range<?> range) {
    roundTrip(prefix + "range", quote(literal), Range.class, range);
    roundTrip(prefix + "range", "'empty'", Range.class, Range.empty());
    roundTrip(
        prefix + "range[]", "array[" + quote(literal) + "]", Range[].class, new Range<?>[] {range});
    roundTrip(prefix + "multirange", quote("{" + literal + "}"), List.class, List.of(range));
    roundTrip(prefix + "multirange", "'{}'", List.class, List.of());
  }

  @Test
  void theDefaultIsTheServersText() {
    assertReads("int4range(1, 5)", Object.class, "[1,5)");
    assertReads("'{[1,2), [4,5)}'::int4multirange", Object.class, "{[1,2),[4,5)}");
  }

  @Test
  void theServerMakesADiscreteRangeCanonical() {
    assertThat(one(Range.class, "select $1::int4range", Range.closed(1, 3)))
        .isEqualTo(Range.closedOpen(1, 4));
    assertThat(one(Range.class, "select $1::int8range", Range.open(1, 2)).isEmpty()).isTrue();
  }

  @Test
  void multirangesOfAUsersRangeAndArraysOfThem() {
    List<Range<String>> ranges = List.of(Range.closed("", "\"),"), Range.open("}", null));
    String sql = "text_multirange(text_range('', '\"),', '[]'), text_range('}', null, '()'))";
    roundTrip("text_multirange", sql, List.class, ranges);
    roundTrip(
        "text_multirange[]",
        "array[%s, '{}']".formatted(sql),
        List.of(ranges, List.of()),
        row -> row.getList(0, List.class),
        List.of(ranges, List.of()));
  }

  @Test
  void aRecordsComponentSaysWhatTheBoundsAre() {
    record Booking(Range<Instant> during, List<Range<Long>> seats) {}
    String sql = "select tstzrange('epoch', null) during, '{[1,3)}'::int4multirange seats";
    assertThat(List.of(one(Booking.class, sql), one(Booking.class, sql)))
        .containsOnly(
            new Booking(Range.closedOpen(Instant.EPOCH, null), List.of(Range.closedOpen(1L, 3L))));
  }

  @Test
  void aBoundThatDoesNotFitIsAnError() {
    assertUnsendable("int4range", Range.closedOpen(1L, 1L << 40));
    assertUnsendable("daterange", Range.closedOpen(1, 2));
    assertUnreadable("numrange(1, 'Infinity')", Range.class);
  }
}
