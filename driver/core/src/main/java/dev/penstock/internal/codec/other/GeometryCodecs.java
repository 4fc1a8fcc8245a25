package dev.penstock.internal.codec.other;

import dev.penstock.internal.codec.base.Codec;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.codec.number.FloatCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import dev.penstock.type.Geometry;
import dev.penstock.type.Geometry.Box;
import dev.penstock.type.Geometry.Circle;
import dev.penstock.type.Geometry.Line;
import dev.penstock.type.Geometry.Path;
import dev.penstock.type.Geometry.Point;
import dev.penstock.type.Geometry.Polygon;
import dev.penstock.type.Geometry.Segment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The geometric types. Each is a run of float8, which the text sets among brackets and commas. */
public final class GeometryCodecs {
  public static final Codec<Point> POINT =
      new Fixed<>(Point.class, "(%s,%s)", n -> point(n, 0), point -> flatten(List.of(point)));
  public static final Codec<Line> LINE =
      new Fixed<>(
          Line.class,
          "{%s,%s,%s}",
          n -> new Line(n[0], n[1], n[2]),
          line -> new double[] {line.a(), line.b(), line.c()});
  public static final Codec<Segment> SEGMENT =
      new Fixed<>(
          Segment.class,
          "[(%s,%s),(%s,%s)]",
          n -> new Segment(point(n, 0), point(n, 2)),
          segment -> flatten(List.of(segment.start(), segment.end())));
  public static final Codec<Box> BOX =
      new Fixed<>(
          Box.class,
          "(%s,%s),(%s,%s)",
          n -> new Box(point(n, 0), point(n, 2)),
          box -> flatten(List.of(box.upperRight(), box.lowerLeft())));
  public static final Codec<Circle> CIRCLE =
      new Fixed<>(
          Circle.class,
          "<(%s,%s),%s>",
          n -> new Circle(point(n, 0), n[2]),
          circle -> new double[] {circle.center().x(), circle.center().y(), circle.radius()});
  public static final Codec<Path> PATH = new PathCodec();
  public static final Codec<Polygon> POLYGON = new PolygonCodec();

  private static final Pattern NUMBER = Pattern.compile("[^()\\[\\]{}<>,]+");

  private GeometryCodecs() {}

  private static Point point(double[] numbers, int at) {
    return new Point(numbers[at], numbers[at + 1]);
  }

  private static List<Point> points(double[] numbers) {
    List<Point> points = new ArrayList<>(numbers.length / 2);
    for (int at = 0; at < numbers.length; at += 2) {
      points.add(point(numbers, at));
    }
    return points;
  }

  private static double[] flatten(List<Point> points) {
    double[] numbers = new double[2 * points.size()];
    for (int i = 0; i < points.size(); i++) {
      numbers[2 * i] = points.get(i).x();
      numbers[2 * i + 1] = points.get(i).y();
    }
    return numbers;
  }

  private static double[] parseNumbers(String text) {
    return NUMBER.matcher(text).results().mapToDouble(n -> Double.parseDouble(n.group())).toArray();
  }

  private static double[] decodeNumbers(byte[] data, int at, int length) {
    double[] numbers = new double[length / 8];
    Arrays.setAll(numbers, i -> Double.longBitsToDouble(Bytes.int64(data, at + 8 * i)));
    return numbers;
  }

  private static void encodeNumbers(double[] numbers, WireBuffer out) {
    for (double number : numbers) {
      out.int64(Double.doubleToRawLongBits(number));
    }
  }

  private static List<Point> decodePoints(byte[] data, int at, int length) {
    ConversionException.requireLength(length, 4 + (length < 4 ? 0 : 16 * Bytes.int32(data, at)));
    return points(decodeNumbers(data, at + 4, length - 4));
  }

  private static void encodePoints(List<Point> points, WireBuffer out) {
    encodeNumbers(flatten(points), out.int32(points.size()));
  }

  private static String formatPoints(List<Point> points, boolean closed) {
    StringJoiner text = new StringJoiner(",", closed ? "(" : "[", closed ? ")" : "]");
    points.forEach(point -> text.add(POINT.format(point)));
    return text.toString();
  }

  /** A shape with as many numbers as its text's layout has places. */
  private static final class Fixed<T extends Geometry> implements ScalarCodec<T> {
    private final Class<T> type;
    private final String layout;
    private final int count;
    private final Function<double[], T> build;
    private final Function<T, double[]> numbers;

    Fixed(
        Class<T> type, String layout, Function<double[], T> build, Function<T, double[]> numbers) {
      this.type = type;
      this.layout = layout;
      this.count = (int) layout.chars().filter(c -> c == '%').count();
      this.build = build;
      this.numbers = numbers;
    }

    @Override
    public T decodeBinary(byte[] data, int at, int length) {
      ConversionException.requireLength(length, 8 * count);
      return build.apply(decodeNumbers(data, at, length));
    }

    @Override
    public T parse(String text) {
      return build.apply(parseNumbers(text));
    }

    @Override
    public String format(T value) {
      return layout.formatted(
          Arrays.stream(numbers.apply(value)).mapToObj(FloatCodec.FLOAT8::format).toArray());
    }

    @Override
    public T accept(Object argument) {
      return Conversions.to(type, argument);
    }

    @Override
    public void encode(T value, WireBuffer out) {
      encodeNumbers(numbers.apply(value), out);
    }
  }

  /** path: whether it is closed, then the counted points. */
  private static final class PathCodec implements ScalarCodec<Path> {
    @Override
    public Path decodeBinary(byte[] data, int at, int length) {
      return new Path(decodePoints(data, at + 1, length - 1), data[at] != 0);
    }

    @Override
    public Path parse(String text) {
      return new Path(points(parseNumbers(text)), text.startsWith("("));
    }

    @Override
    public String format(Path value) {
      return formatPoints(value.points(), value.closed());
    }

    @Override
    public Path accept(Object argument) {
      return Conversions.to(Path.class, argument);
    }

    @Override
    public void encode(Path value, WireBuffer out) {
      encodePoints(value.points(), out.int8(value.closed() ? 1 : 0));
    }

    @Override
    public int size(Path value) {
      return 16 * value.points().size();
    }
  }

  /** polygon: the counted points. */
  private static final class PolygonCodec implements ScalarCodec<Polygon> {
    @Override
    public Polygon decodeBinary(byte[] data, int at, int length) {
      return new Polygon(decodePoints(data, at, length));
    }

    @Override
    public Polygon parse(String text) {
      return new Polygon(points(parseNumbers(text)));
    }

    @Override
    public String format(Polygon value) {
      return formatPoints(value.points(), true);
    }

    @Override
    public Polygon accept(Object argument) {
      return Conversions.to(Polygon.class, argument);
    }

    @Override
    public void encode(Polygon value, WireBuffer out) {
      encodePoints(value.points(), out);
    }

    @Override
    public int size(Polygon value) {
      return 16 * value.points().size();
    }
  }
}
