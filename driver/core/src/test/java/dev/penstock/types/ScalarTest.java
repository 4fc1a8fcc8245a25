package dev.penstock.types;

import static dev.penstock.config.PenstockSessionProperty.MONEY_SCALE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.penstock.api.Database;
import dev.penstock.api.Row;
import dev.penstock.contract.Observer;
import dev.penstock.type.Geometry.Box;
import dev.penstock.type.Geometry.Circle;
import dev.penstock.type.Geometry.Point;
import dev.penstock.type.Inet;
import dev.penstock.type.Interval;
import dev.penstock.type.Range;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The values at the edges of the scalar types, and those that do not fit. */
class ScalarTest extends Fixture {
  @Test
  void numericsSpecialValuesNeedADouble() {
    for (double value : List.of(Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY)) {
      roundTrip("numeric", "'" + value + "'", Double.class, value);
      roundTrip("numeric[]", "'{" + value + "}'", double[].class, new double[] {value});
      assertUnreadable("'" + value + "'::numeric", BigDecimal.class, "Double");
      assertUnreadable("'{1," + value + "}'::numeric[]", BigDecimal[].class);
    }
  }

  @Test
  void numericKeepsItsScaleOnBothSidesOfALongsLimit() {
    for (String digits : List.of("0", "1", "1" + "0".repeat(17), "9".repeat(18), "9".repeat(19))) {
      for (int scale = -5; scale <= 22; scale++) {
        BigDecimal value = new BigDecimal(new BigInteger(digits), scale).negate();
        String literal = value.toPlainString();
        roundTrip("numeric", quote(literal), value, row -> row.get(0), new BigDecimal(literal));
      }
    }
    assertReads("round(12345, -2)", Object.class, new BigDecimal("12300"));
  }

  @Test
  void infinitiesAreTheClassesExtremes() {
    String both = "'{-infinity,infinity}'";
    for (Object[] extremes :
        List.of(
            new Instant[] {Instant.MIN, Instant.MAX},
            new OffsetDateTime[] {OffsetDateTime.MIN, OffsetDateTime.MAX})) {
      roundTrip("timestamptz[]", both, extremes.getClass(), extremes);
    }
    roundTrip("date[]", both, List.class, List.of(LocalDate.MIN, LocalDate.MAX));
    roundTrip("timestamp[]", both, List.class, List.of(LocalDateTime.MIN, LocalDateTime.MAX));
  }

  @Test
  void yearsBeforeChristAndTheEndOfTheDay() {
    roundTrip("date", "'0044-03-15 BC'", Object.class, LocalDate.of(-43, 3, 15));
    roundTrip("time", "'24:00'", Object.class, LocalTime.MAX);
  }

  @ParameterizedTest
  @EnumSource(names = {"VERBOSE", "STANDARD"})
  void theFirstAndLastMomentsSurviveAZoneThatMovesThemOutOfRange(Environment environment) {
    environment.enter(this, builder());
    OffsetDateTime first = OffsetDateTime.parse("-4713-11-24T00:00Z");
    OffsetDateTime last = OffsetDateTime.parse("+294276-12-31T23:59:59.999999Z");
    roundTrip("timestamptz", "'4714-11-24 00:00+00 BC'", Object.class, first);
    roundTrip("timestamptz", "'294276-12-31 23:59:59.999999+00'", Object.class, last);
  }

  @Test
  void nanosecondsRoundAsInALiteral() {
    LocalDateTime time = LocalDateTime.parse("2020-01-01T00:00:00.0000019");
    assertSends("timestamp", time, "'2020-01-01 00:00:00.0000019'");
    assertSends("timestamp[]", List.of(time), "'{2020-01-01 00:00:00.000002}'");
    assertSends("interval", Duration.ofNanos(-1900), "'-0.0000019 seconds'");
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAIN", "VERBOSE", "STANDARD", "GERMAN"})
  void anIntervalsPartsKeepTheirOwnSigns(Environment environment) {
    environment.enter(this, builder());
    List<Interval> intervals = new ArrayList<>();
    for (int months : new int[] {-14, -1, 0, 12}) {
      for (int days : new int[] {-1, 0, 1}) {
        for (long micros : new long[] {-3_600_000_001L, -1_000_000, -1, 0, 60_500_000}) {
          intervals.add(new Interval(months, days, micros));
        }
      }
    }
    String array = intervals.stream().map(Literals::interval).collect(joining(",", "'{", "}'"));
    roundTrip("interval[]", array, intervals, row -> row.getList(0, Interval.class), intervals);
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAIN", "VERBOSE", "STANDARD", "GERMAN"})
  void theLongestIntervalsSurvive(Environment environment) {
    environment.enter(this, builder());
    // PostgreSQL 14 cannot write more hours than an int holds, nor negate the least int.
    boolean whole = Observer.SHARED.serverIsAtLeast(15);
    long most = whole ? Long.MAX_VALUE : Integer.MAX_VALUE * 3_600_000_000L;
    long least = whole ? Long.MIN_VALUE : -most;
    int fewest = whole ? Integer.MIN_VALUE : -Integer.MAX_VALUE;
    for (Interval interval :
        List.of(
            new Interval(fewest, Integer.MAX_VALUE, least),
            new Interval(Integer.MAX_VALUE, fewest, most),
            new Interval(0, fewest, least))) {
      for (Row row : textAndBinary("select $1", interval)) {
        assertThat(row.get(0, Interval.class)).isEqualTo(interval);
      }
    }
  }

  @Test
  void anIntervalKeepsItsDaysWhenNoClassIsAskedFor() {
    Interval day = new Interval(0, 1, 0);
    roundTrip("interval", "'1 day'", Object.class, day);
    roundTrip("interval", "'1 year 24 hours'", Object.class, new Interval(12, 0, 86_400_000_000L));
    roundTrip("interval[]", "'{1 day}'", Object.class, new Interval[] {day});
    roundTrip("interval[]", "'{1 day}'", List.class, List.of(day));
    roundTrip("interval_range", "'[1 day,)'", Range.class, Range.closedOpen(day, null));
    record Stay(Object span) {}
    run("create type stay as (span interval)");
    roundTrip("stay", "'(1 day)'", Stay.class, new Stay(day));
  }

  @Test
  void anIntervalIsADurationOrAPeriodOnlyIfItFits() {
    roundTrip("interval", "'1 year 2 months -3 days'", Period.class, Period.of(1, 2, -3));
    assertReads("interval '1 day 1 hour'", Duration.class, Duration.ofHours(25));
    assertUnreadable("interval '1 month'", Duration.class, "months");
    assertUnreadable("interval '1 day 1 hour'", Period.class, "hours");
    assertUnsendable("interval", Duration.ofSeconds(Long.MAX_VALUE), "range");
  }

  @Test
  void moneyKeepsItsSign() {
    roundTrip("money", "'-1234.5'", Object.class, new BigDecimal("-1234.50"));
    roundTrip("money", "'-$0.05'", Object.class, new BigDecimal("-0.05"));
    assertReads("'-92233720368547758.08'::money", Object.class, BigDecimal.valueOf(1L << 63, 2));
    assertReads("'-1234.5'::money", String.class, "-$1,234.50");
    assertUnsendable("money_range", Range.open(new BigDecimal("0.001"), null), "decimal places");
  }

  @Test
  void theServerHasTheLastWordOnMoneysScale() {
    for (Database.Builder builder :
        List.of(builder().property(MONEY_SCALE, 3), builder().url(URL + "?moneyScale=3"))) {
      db = open(builder);
      assertReads("'-12.34'::money", Object.class, new BigDecimal("-12.34"));
      assertReads("'{12.34}'::money[]", List.class, List.of(new BigDecimal("12.34")));
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().property(MONEY_SCALE, -1).build());
  }

  @Test
  void bitsKeepTheirLeadingZerosAndOnlyOneIsABoolean() {
    roundTrip("bit(5)", "B'00101'", Object.class, "00101");
    assertReads("B'1'::bit(1)", Object.class, true);
    assertReads("B'1'::varbit", Object.class, "1");
    assertReads("B'01'", boolean[].class, new boolean[] {false, true});
    assertUnreadable("B'00101'", Boolean.class);
    assertUnreadable("B'00101'", Integer.class);
  }

  @Test
  void anIpv4MappedAddressStaysIpv6() {
    InetAddress mapped = Dice.address(HexFormat.of().parseHex("00".repeat(10) + "ffffc0000201"));
    roundTrip("inet", "'::ffff:192.0.2.1'", Inet.class, Inet.of(mapped));
    for (String text :
        List.of("::ffff:192.0.2.1", "::192.0.2.1", "::", "::1", "::2/8", "1::", "1:0:0:2::3")) {
      assertReads(quote(text) + "::inet", String.class, text);
    }
  }

  @Test
  void anInetAddressHoldsAHostButNoPrefix() throws UnknownHostException {
    roundTrip("inet", "'192.0.2.1'", InetAddress.class, Dice.address(new byte[] {-64, 0, 2, 1}));
    assertUnreadable("'192.0.2.1/24'::inet", InetAddress.class);
    assertUnsendable("inet", Inet6Address.getByAddress(null, new byte[16], 3), "scope");
  }

  @Test
  void aBoxOrdersItsCornersAsTheServerDoes() {
    Box box = new Box(new Point(1, Double.NaN), new Point(3, 4));
    roundTrip("box", "'(1,NaN),(3,4)'", Box.class, box);
    assertThat(box.upperRight()).isEqualTo(new Point(3, Double.NaN));
  }

  @Test
  void aDomainTakesItsBaseTypesValuesAndEnforcesItsCheck() {
    run(
        """
        create domain raw as bytea; create domain rawer as raw check (length(value) < 3);
        create table blobs (content rawer)
        """);
    String insert = "insert into blobs values ($1) returning content";
    assertThat(one(byte[].class, insert, new byte[] {0, -1})).containsExactly(0, -1);
    assertFails(() -> one(byte[].class, insert, new byte[3])).hasMessageContaining("rawer");
  }

  @Test
  void anyOtherTypeIsText() {
    roundTrip("tsquery", "'a & b'", Object.class, "'a' & 'b'");
    roundTrip("pg_lsn[]", "'{0/A}'", List.class, List.of("0/A"));
    // aclitem has no binary form at all.
    String grant = "=r/" + server.user();
    roundTrip("aclitem[]", "'{" + grant + "}'", String[].class, new String[] {grant});
  }

  @Test
  void whatDoesNotFitIsAnErrorThatNamesTheColumn() {
    assertAll(
        () -> assertUnreadable("2147483648", Integer.class),
        () -> assertUnreadable("1.5", Long.class),
        () -> assertUnreadable("null::int", int.class, "NULL"),
        () -> assertUnreadable("1e300::float8", Float.class),
        () -> assertUnreadable("'0.5'::money", Long.class),
        () -> assertUnreadable("now()", LocalDateTime.class),
        () -> assertUnreadable("point(1, 2)", Circle.class),
        () -> assertUnreadable("'a=>b'::hstore", Integer.class));
  }

  @Test
  void whatCannotBeSentIsAnErrorThatNamesTheParameter() {
    assertAll(
        () -> assertUnsendable("date", LocalDate.of(-5000, 1, 1), "range"),
        () -> assertUnsendable("date[]", List.of(LocalDate.of(6_000_000, 1, 1)), "range"),
        () -> assertUnsendable("text[]", List.of("\ud83d"), "surrogate"),
        () -> assertUnsendable("hstore", Collections.singletonMap(null, "a")),
        () -> assertUnsendable("int4", Map.of("a", "b")));
  }
}
