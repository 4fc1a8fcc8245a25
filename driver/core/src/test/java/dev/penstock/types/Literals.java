package dev.penstock.types;

import static java.util.stream.Collectors.joining;

import dev.penstock.type.Geometry;
import dev.penstock.type.Geometry.Box;
import dev.penstock.type.Geometry.Circle;
import dev.penstock.type.Geometry.Line;
import dev.penstock.type.Geometry.Point;
import dev.penstock.type.Geometry.Polygon;
import dev.penstock.type.Geometry.Segment;
import dev.penstock.type.Inet;
import dev.penstock.type.Interval;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoField;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Literals that the server reads alike under any setting, mostly unlike those that it writes. */
final class Literals {
  private Literals() {}

  static String bytea(byte[] bytes) {
    return "\\x" + HexFormat.of().withUpperCase().formatHex(bytes);
  }

  static String date(LocalDate date) {
    return String.format(
        Locale.ROOT,
        "%s %d %04d %s",
        date.getMonth(),
        date.getDayOfMonth(),
        date.get(ChronoField.YEAR_OF_ERA),
        date.getYear() > 0 ? "AD" : "BC");
  }

  static String timestamp(LocalDateTime timestamp) {
    return date(timestamp.toLocalDate()) + " " + timestamp.toLocalTime();
  }

  static String moment(OffsetDateTime moment) {
    return timestamp(moment.toLocalDateTime()) + " UTC";
  }

  static String interval(Interval interval) {
    return String.format(
            Locale.ROOT,
            "%+d months %+d days %+d seconds %+d microseconds",
            interval.months(),
            interval.days(),
            interval.micros() / 1_000_000 % 60,
            interval.micros() % 1_000_000)
        + String.format(Locale.ROOT, " %+d minutes", interval.micros() / 60_000_000);
  }

  static String inet(Inet inet) {
    return inet.address().getHostAddress() + "/" + inet.prefixLength();
  }

  static String hstore(Map<String, String> pairs) {
    UnaryOperator<String> quoted =
        text -> text == null ? "null" : '"' + text.replaceAll("[\"\\\\]", "\\\\$0") + '"';
    return pairs.entrySet().stream()
        .map(pair -> quoted.apply(pair.getKey()) + " => " + quoted.apply(pair.getValue()))
        .collect(joining(","));
  }

  static String shape(Geometry shape) {
    if (shape instanceof Point point) {
      return "(" + point.x() + ", " + point.y() + ")";
    } else if (shape instanceof Line line) {
      return "{" + line.a() + ", " + line.b() + ", " + line.c() + "}";
    } else if (shape instanceof Segment segment) {
      return points(List.of(segment.start(), segment.end()));
    } else if (shape instanceof Box box) {
      return points(List.of(box.upperRight(), box.lowerLeft()));
    } else if (shape instanceof Geometry.Path path) {
      return (path.closed() ? "(%s)" : "[%s]").formatted(points(path.points()));
    } else if (shape instanceof Circle circle) {
      return "(" + shape(circle.center()) + ", " + circle.radius() + ")";
    }
    return points(((Polygon) shape).points());
  }

  private static String points(List<Point> points) {
    return points.stream().map(Literals::shape).collect(joining(", "));
  }
}
