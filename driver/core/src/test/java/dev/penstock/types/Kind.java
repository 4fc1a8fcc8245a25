package dev.penstock.types;

import dev.penstock.type.Geometry;
import dev.penstock.type.Geometry.Box;
import dev.penstock.type.Geometry.Circle;
import dev.penstock.type.Geometry.Line;
import dev.penstock.type.Geometry.Point;
import dev.penstock.type.Geometry.Polygon;
import dev.penstock.type.Geometry.Segment;
import dev.penstock.type.Inet;
import dev.penstock.type.Interval;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/**
 * A type, a class to read it as, and a source of random values.
 *
 * @param ordered whether the server can make a range of it
 */
record Kind(String type, Class<?> javaType, boolean ordered, Function<Dice, Sample> samples) {
  /** A value, and its literal as the test writes it without the driver's help. */
  record Sample(Object value, String literal) {}

  static final List<Kind> ALL =
      List.of(
          ordered("bool", Boolean.class, Dice::nextBoolean, String::valueOf),
          ordered("int2", Short.class, dice -> (short) dice.anyLong(), String::valueOf),
          ordered("int4", Integer.class, Dice::anyInt, String::valueOf),
          ordered("int8", Long.class, Dice::anyLong, String::valueOf),
          ordered("oid", Long.class, dice -> dice.anyLong() & 0xffffffffL, String::valueOf),
          ordered("float4", Float.class, dice -> (float) dice.anyDouble(), String::valueOf),
          ordered("float8", Double.class, Dice::anyDouble, String::valueOf),
          ordered("numeric", BigDecimal.class, Dice::decimal, BigDecimal::toPlainString),
          ordered("money", BigDecimal.class, Dice::money, BigDecimal::toPlainString),
          ordered("text", String.class, Dice::text, text -> text),
          ordered("varchar", String.class, Dice::text, text -> text),
          ordered("citext", String.class, Dice::text, text -> text),
          ordered("mood", String.class, Dice::mood, text -> text),
          ordered("varbit", String.class, Dice::bits, text -> text),
          ordered("bytea", byte[].class, dice -> dice.bytes(dice.nextInt(20)), Literals::bytea),
          ordered("uuid", UUID.class, dice -> new UUID(dice.anyLong(), 1), UUID::toString),
          ordered("date", LocalDate.class, Dice::date, Literals::date),
          ordered("time", LocalTime.class, Dice::time, LocalTime::toString),
          ordered("timetz", OffsetTime.class, Dice::offsetTime, OffsetTime::toString),
          ordered("timestamp", LocalDateTime.class, Dice::timestamp, Literals::timestamp),
          ordered("timestamptz", OffsetDateTime.class, Dice::moment, Literals::moment),
          ordered("interval", Duration.class, Dice::duration, Duration::toString),
          ordered("interval", Interval.class, Dice::interval, Literals::interval),
          ordered("inet", Inet.class, Dice::inet, Literals::inet),
          ordered("cidr", Inet.class, Dice::network, Literals::inet),
          ordered("macaddr", String.class, dice -> dice.mac(6), mac -> mac.replace(":", "")),
          ordered("macaddr8", String.class, dice -> dice.mac(8), mac -> mac.replace(":", "")),
          unordered(
              "xml", String.class, dice -> "<a b=\"" + dice.anyInt() + "\">é, {}</a>", x -> x),
          unordered("json", String.class, dice -> "{\"\\\\\" : " + dice.anyInt() + "}", x -> x),
          unordered("jsonb", String.class, dice -> "[\"é\", " + dice.anyInt() + "]", x -> x),
          unordered("tsvector", String.class, dice -> "'w':" + dice.nextInt(1, 99), x -> x),
          unordered("hstore", Map.class, Dice::pairs, Literals::hstore),
          unordered("point", Point.class, Dice::point, Literals::shape),
          unordered("line", Line.class, Dice::line, Literals::shape),
          unordered("lseg", Segment.class, d -> new Segment(d.point(), d.point()), Literals::shape),
          unordered("box", Box.class, d -> new Box(d.point(), d.point()), Literals::shape),
          unordered("path", Geometry.Path.class, Dice::path, Literals::shape),
          unordered("polygon", Polygon.class, dice -> new Polygon(dice.points()), Literals::shape),
          unordered("circle", Circle.class, Dice::circle, Literals::shape));

  private static <T> Kind ordered(
      String type, Class<? super T> javaType, Function<Dice, T> values, Function<T, String> text) {
    return new Kind(type, javaType, true, unordered(type, javaType, values, text).samples);
  }

  private static <T> Kind unordered(
      String type, Class<? super T> javaType, Function<Dice, T> values, Function<T, String> text) {
    return new Kind(type, javaType, false, values.andThen(v -> new Sample(v, text.apply(v))));
  }

  /** Whether the type reads as this class when none is asked for. */
  boolean isDefault() {
    if (type.equals("interval")) {
      return javaType == Interval.class;
    }
    return javaType != Map.class && !javaType.getName().startsWith("dev.penstock.");
  }

  String sql(Sample sample) {
    return Fixture.quote(sample.literal()) + "::" + type;
  }

  /** Creates a domain, a composite and, where it can, a range around the type. */
  String containers() {
    return ("create domain %1$s_domain as %1$s;"
            + "create type %1$s_holder as (item %1$s, items %1$s[], wrapped %1$s_domain);"
            + (ordered ? "create type %1$s_range as range (subtype = %1$s);" : ""))
        .formatted(type);
  }
}
