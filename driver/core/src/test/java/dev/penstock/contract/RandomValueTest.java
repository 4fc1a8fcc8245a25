package dev.penstock.contract;

import static dev.penstock.contract.Queries.query;
import static dev.penstock.contract.Queries.row;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.submit;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.penstock.type.Interval;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import jdk.incubator.sql2.Result.RowColumn;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Seeded random values go to the server and back, and the server says whether they arrived. */
class RandomValueTest extends Fixture {
  private static final int VALUES_PER_TYPE = 150;
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  private final Random random = new Random();

  @ParameterizedTest
  @EnumSource
  void valuesSurviveInTextAndBinary(Settings settings) {
    closeAfterTest(settings.applyTo(session));
    random.setSeed(settings.ordinal());
    assertAll(
        () -> check("int2", () -> (short) anyLong(), String::valueOf),
        () -> check("int4", () -> (int) anyLong(), String::valueOf),
        () -> check("int8", this::anyLong, String::valueOf),
        () -> check("float4", () -> Float.intBitsToFloat(random.nextInt()), String::valueOf),
        () -> check("float8", () -> Double.longBitsToDouble(random.nextLong()), String::valueOf),
        () -> check("float8", () -> anyLong() / 1000.0, String::valueOf),
        () -> check("numeric", this::anyDecimal, BigDecimal::toPlainString),
        () -> check("text", this::anyText, text -> text),
        () -> check("bytea", this::anyBytes, bytes -> "\\x" + HexFormat.of().formatHex(bytes)),
        () -> check("uuid", () -> new UUID(anyLong(), anyLong()), UUID::toString),
        () -> check("date", this::anyDate, date -> literal(date, "")),
        () -> check("time", this::anyTime, LocalTime::toString),
        () -> check("timetz", () -> anyTime().atOffset(anyOffset()), OffsetTime::toString),
        () ->
            check(
                "timestamp",
                () -> anyDate().atTime(anyTime()),
                t -> literal(t.toLocalDate(), t.toLocalTime())),
        () ->
            check(
                "timestamptz",
                () -> anyDate().atTime(anyTime()).atOffset(UTC),
                t -> literal(t.toLocalDate(), t.toLocalTime() + "+00")),
        () ->
            check(
                "interval",
                () -> new Interval(0, 0, anyLong() >> 12),
                interval -> interval.toDuration().toString()));
  }

  private <T> void check(String type, Supplier<T> values, Function<T, String> literal) {
    String sql = "select $1::%s, $1::%1$s = $2::text::%1$s".formatted(type);
    for (int i = 0; i < VALUES_PER_TYPE; i++) {
      T sent = values.get();
      String written = literal.apply(sent);
      // The comment makes the statement a new one, whose results are text.
      var first = submit(query(session, sql + " -- " + random.nextLong(), sent, written));
      RowColumn binary = row(session, sql, sent, written);
      RowColumn text = await(first).get(0);

      String what = type + " " + written;
      assertThat(text.<Object>get()).as("%s from text", what).isEqualTo(sent);
      assertThat(binary.<Object>get()).as("%s from binary", what).isEqualTo(sent);
      assertThat(binary.get(String.class)).as(what).isEqualTo(text.get(String.class));
      assertThat(text.next().get(Boolean.class)).as("%s on the server", what).isTrue();
    }
  }

  /** Every magnitude is as likely as any other. */
  private long anyLong() {
    return random.nextLong() >> random.nextInt(64);
  }

  private BigDecimal anyDecimal() {
    var digits =
        new BigInteger(random.nextInt(200), random).multiply(BigInteger.TEN.pow(random.nextInt(9)));
    return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), random.nextInt(40));
  }

  private String anyText() {
    int[] codePoints =
        IntStream.generate(() -> random.nextInt(1, 2 << random.nextInt(6, 20)))
            .filter(codePoint -> Character.getType(codePoint) != Character.SURROGATE)
            .limit(random.nextInt(40))
            .toArray();
    return new String(codePoints, 0, codePoints.length);
  }

  private byte[] anyBytes() {
    var bytes = new byte[random.nextInt(100)];
    random.nextBytes(bytes);
    return bytes;
  }

  private LocalDate anyDate() {
    int reach = random.nextBoolean() ? 40_000 : 2_400_000;
    return LocalDate.ofEpochDay(random.nextInt(-reach, 2 * reach));
  }

  private LocalTime anyTime() {
    long micros = random.nextLong(MICROS_PER_DAY);
    long precision = (long) Math.pow(10, random.nextInt(7));
    return LocalTime.ofNanoOfDay(micros / precision * precision * 1000);
  }

  private ZoneOffset anyOffset() {
    return ZoneOffset.ofTotalSeconds(random.nextInt(-900, 900) * (random.nextBoolean() ? 60 : 1));
  }

  private static String literal(LocalDate date, Object time) {
    return String.format(
        Locale.ROOT,
        "%04d-%02d-%02d %s %s",
        date.get(ChronoField.YEAR_OF_ERA),
        date.getMonthValue(),
        date.getDayOfMonth(),
        time,
        date.getYear() > 0 ? "AD" : "BC");
  }
}
