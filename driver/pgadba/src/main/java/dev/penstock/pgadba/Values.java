package dev.penstock.pgadba;

import dev.penstock.type.TypeCodec;
import java.math.BigDecimal;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.temporal.TemporalQuery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.adba.communication.packets.parts.PgAdbaType;
import org.postgresql.adba.pgdatatypes.Box;
import org.postgresql.adba.pgdatatypes.Circle;
import org.postgresql.adba.pgdatatypes.IntegerRange;
import org.postgresql.adba.pgdatatypes.Line;
import org.postgresql.adba.pgdatatypes.LineSegment;
import org.postgresql.adba.pgdatatypes.LocalDateRange;
import org.postgresql.adba.pgdatatypes.LocalDateTimeRange;
import org.postgresql.adba.pgdatatypes.LongRange;
import org.postgresql.adba.pgdatatypes.NumericRange;
import org.postgresql.adba.pgdatatypes.OffsetDateTimeRange;
import org.postgresql.adba.pgdatatypes.Path;
import org.postgresql.adba.pgdatatypes.Point;
import org.postgresql.adba.pgdatatypes.Polygon;

/** Teaches the driver pgAdba's value classes: their text, and their types as parameters. */
final class Values {
  private interface RangeMaker<T, R> {
    R make(@Nullable T lower, @Nullable T upper, boolean lowerInclusive, boolean upperInclusive);
  }

  private static final Pattern NUMBER = Pattern.compile("[\\w.+-]+");
  private static final Pattern RANGE =
      Pattern.compile("([\\[(])\"?([^\",]+)?\"?,\"?([^\",]+)?\"?([])])");

  static final List<TypeCodec<?>> CODECS =
      List.of(
          shape("point", Point.class, 2, n -> new Point(n[0], n[1])),
          shape("line", Line.class, 3, n -> new Line(n[0], n[1], n[2])),
          shape("lseg", LineSegment.class, 4, n -> new LineSegment(n[0], n[1], n[2], n[3])),
          shape("box", Box.class, 4, n -> new Box(n[2], n[3], n[0], n[1])),
          shape("circle", Circle.class, 3, n -> new Circle(n[0], n[1], n[2])),
          codec("path", Path.class, text -> new Path(!text.startsWith("["), points(text))),
          codec("polygon", Polygon.class, text -> new Polygon(points(text))),
          range(
              "int4range",
              IntegerRange.class,
              IntegerRange::new,
              IntegerRange::new,
              Integer::valueOf),
          range("int8range", LongRange.class, LongRange::new, LongRange::new, Long::valueOf),
          range(
              "numrange",
              NumericRange.class,
              NumericRange::new,
              NumericRange::new,
              BigDecimal::new),
          range(
              "daterange",
              LocalDateRange.class,
              LocalDateRange::new,
              LocalDateRange::new,
              time(LocalDate::from, LocalDate.MIN, LocalDate.MAX)),
          range(
              "tsrange",
              LocalDateTimeRange.class,
              LocalDateTimeRange::new,
              LocalDateTimeRange::new,
              time(LocalDateTime::from, LocalDateTime.MIN, LocalDateTime.MAX)),
          range(
              "tstzrange",
              OffsetDateTimeRange.class,
              OffsetDateTimeRange::new,
              OffsetDateTimeRange::new,
              time(OffsetDateTime::from, OffsetDateTime.MIN, OffsetDateTime.MAX)));

  private static final Map<Class<?>, PgAdbaType> TYPES = new HashMap<>();

  static {
    TYPES.put(String.class, PgAdbaType.VARCHAR);
    TYPES.put(String[].class, PgAdbaType.STRING_ARRAY);
    TYPES.put(Character.class, PgAdbaType.CHAR);
    TYPES.put(Character[].class, PgAdbaType.CHAR_ARRAY);
    TYPES.put(Inet4Address.class, PgAdbaType.CIDR);
    TYPES.put(Inet6Address.class, PgAdbaType.CIDR);
    TYPES.put(InetAddress[].class, PgAdbaType.CIDR_ARRAY);
    for (PgAdbaType type : PgAdbaType.values()) {
      Class<?> java = type.getJavaType();
      if (java.getPackageName().equals(Point.class.getPackageName())) {
        TYPES.put(java, type);
      }
    }
  }

  private Values() {}

  /** The type that pgAdba gives a value, where the driver would give it another or none. */
  static @Nullable PgAdbaType typeOf(@Nullable Object value) {
    return value == null ? null : TYPES.get(value.getClass());
  }

  private static <T> TypeCodec<T> codec(String name, Class<T> type, Function<String, T> parse) {
    return new TypeCodec<>(name, type, parse, Object::toString);
  }

  private static <T> TypeCodec<T> shape(
      String name, Class<T> type, int count, Function<double[], T> maker) {
    return codec(
        name,
        type,
        text -> {
          double[] numbers = numbers(text);
          require(numbers.length == count, name);
          return maker.apply(numbers);
        });
  }

  private static double[] numbers(String text) {
    return NUMBER.matcher(text).results().mapToDouble(n -> Double.parseDouble(n.group())).toArray();
  }

  private static List<Point> points(String text) {
    double[] numbers = numbers(text);
    require(numbers.length > 0 && numbers.length % 2 == 0, "list of points");
    List<Point> points = new ArrayList<>();
    for (int i = 0; i < numbers.length; i += 2) {
      points.add(new Point(numbers[i], numbers[i + 1]));
    }
    return points;
  }

  private static <T, R> TypeCodec<R> range(
      String name,
      Class<R> type,
      Supplier<R> empty,
      RangeMaker<T, R> maker,
      Function<String, T> bound) {
    return codec(
        name,
        type,
        text -> {
          if (text.equals("empty")) {
            return empty.get();
          }
          Matcher parts = RANGE.matcher(text);
          require(parts.matches(), name);
          return maker.make(
              parts.group(2) == null ? null : bound.apply(parts.group(2)),
              parts.group(3) == null ? null : bound.apply(parts.group(3)),
              parts.group(1).equals("["),
              parts.group(4).equals("]"));
        });
  }

  private static <T> Function<String, T> time(TemporalQuery<T> from, T earliest, T latest) {
    return text -> TimeText.parse(text, from, earliest, latest);
  }

  /** A codec also reads columns of text, which may hold anything. */
  private static void require(boolean wellFormed, String what) {
    if (!wellFormed) {
      throw new IllegalArgumentException("The text is no " + what + ".");
    }
  }
}
