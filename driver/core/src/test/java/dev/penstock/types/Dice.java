package dev.penstock.types;

import static java.time.ZoneOffset.UTC;
import static java.util.stream.Collectors.joining;

import dev.penstock.type.Geometry;
import dev.penstock.type.Geometry.Circle;
import dev.penstock.type.Geometry.Line;
import dev.penstock.type.Geometry.Point;
import dev.penstock.type.Inet;
import dev.penstock.type.Interval;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded random values, which lean towards the awkward ones. */
final class Dice extends Random {
  Dice(long seed) {
    super(seed);
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[nextInt(choices.length)];
  }

  /** Every magnitude is as likely as any other. */
  long anyLong() {
    return nextLong() >> nextInt(64);
  }

  int anyInt() {
    return nextInt() >> nextInt(32);
  }

  double anyDouble() {
    return oneOf(
        Double.longBitsToDouble(nextLong()),
        anyLong() / 1000.0,
        nextGaussian(),
        oneOf(Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -0.0, 0.0));
  }

  /** Most are near the limit of a long, on one side or the other. */
  BigDecimal decimal() {
    BigInteger digits =
        new BigInteger(nextInt(oneOf(70, 70, 200)), this).multiply(BigInteger.TEN.pow(nextInt(6)));
    return new BigDecimal(nextBoolean() ? digits : digits.negate(), nextInt(oneOf(7, 40)));
  }

  BigDecimal money() {
    return BigDecimal.valueOf(anyLong(), 2);
  }

  /** Made of whatever the texts of arrays, ranges, composites and hstore have to quote. */
  String text() {
    StringBuilder text = new StringBuilder();
    for (int left = nextInt(oneOf(2, 8)); left > 0; left--) {
      text.append(oneOf("NULL", "null", "empty", "=>", "é", "🐘", "\u2003", punctuation()));
      text.append(oneOf("", punctuation()));
    }
    return text.toString();
  }

  private String punctuation() {
    String marks = "\"\\',;{}()[]= \t\n\r\f\u000b";
    return String.valueOf(marks.charAt(nextInt(marks.length())));
  }

  String mood() {
    return oneOf("sad", "glad", "so \"so\", {really}", "NULL", "");
  }

  String bits() {
    return ints(nextInt(20), 0, 2).mapToObj(Integer::toString).collect(joining());
  }

  byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    nextBytes(bytes);
    return bytes;
  }

  String mac(int width) {
    return HexFormat.ofDelimiter(":").formatHex(bytes(width));
  }

  LocalDate date() {
    int reach = oneOf(40_000, 2_400_000);
    return LocalDate.ofEpochDay(nextInt(-reach, 2 * reach));
  }

  LocalTime time() {
    long precision = (long) Math.pow(10, nextInt(3, 10));
    return LocalTime.ofNanoOfDay(nextLong(86_400_000_000_000L) / precision * precision);
  }

  OffsetTime offsetTime() {
    return time().atOffset(ZoneOffset.ofTotalSeconds(nextInt(-900, 900) * oneOf(1, 60)));
  }

  LocalDateTime timestamp() {
    return date().atTime(time());
  }

  OffsetDateTime moment() {
    return timestamp().atOffset(UTC);
  }

  // PostgreSQL 14 reads no literal with more hours than an int holds.
  Duration duration() {
    return Duration.of(anyLong() >> 12, ChronoUnit.MICROS);
  }

  Interval interval() {
    return new Interval(
        oneOf(0, anyInt(), nextInt(-30, 30)),
        oneOf(0, anyInt(), nextInt(-2, 3)),
        oneOf(0L, anyLong() >> 12, nextInt(-99, 99) * 60_000_000L));
  }

  /** IPv6 addresses have runs of zeros, which the server abbreviates. */
  Inet inet() {
    byte[] bytes = bytes(oneOf(4, 16, 16));
    for (int i = 0; i < bytes.length; i += 2) {
      if (nextBoolean()) {
        Arrays.fill(bytes, i, i + 2, (byte) 0);
      }
    }
    return new Inet(address(bytes), oneOf(8 * bytes.length, nextInt(8 * bytes.length)));
  }

  Inet network() {
    Inet host = inet();
    byte[] bytes = host.address().getAddress();
    for (int bit = host.prefixLength(); bit < 8 * bytes.length; bit++) {
      bytes[bit / 8] &= (byte) ~(0x80 >> (bit % 8));
    }
    return new Inet(address(bytes), host.prefixLength());
  }

  static InetAddress address(byte[] bytes) {
    try {
      return bytes.length == 4
          ? InetAddress.getByAddress(bytes)
          : Inet6Address.getByAddress(null, bytes, -1);
    } catch (UnknownHostException e) {
      throw new AssertionError(e);
    }
  }

  Map<String, String> pairs() {
    Map<String, String> pairs = new HashMap<>();
    for (int left = nextInt(4); left > 0; left--) {
      pairs.put(text(), oneOf(text(), text(), null));
    }
    return pairs;
  }

  Point point() {
    return new Point(anyDouble(), anyDouble());
  }

  List<Point> points() {
    return Stream.generate(this::point).limit(nextInt(1, 4)).toList();
  }

  Line line() {
    return new Line(1 + nextDouble(), anyDouble(), anyDouble());
  }

  Geometry.Path path() {
    return new Geometry.Path(points(), nextBoolean());
  }

  Circle circle() {
    return new Circle(point(), Math.abs(anyDouble()));
  }
}
