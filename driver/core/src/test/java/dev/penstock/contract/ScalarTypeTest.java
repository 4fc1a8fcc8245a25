package dev.penstock.contract;

import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.query;
import static dev.penstock.contract.Queries.row;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.await;
import static java.time.ZoneOffset.UTC;
import static jdk.incubator.sql2.AdbaType.BIGINT;
import static jdk.incubator.sql2.AdbaType.BIT;
import static jdk.incubator.sql2.AdbaType.BOOLEAN;
import static jdk.incubator.sql2.AdbaType.CHAR;
import static jdk.incubator.sql2.AdbaType.DATE;
import static jdk.incubator.sql2.AdbaType.DOUBLE;
import static jdk.incubator.sql2.AdbaType.INTEGER;
import static jdk.incubator.sql2.AdbaType.LONG_VARCHAR;
import static jdk.incubator.sql2.AdbaType.NUMERIC;
import static jdk.incubator.sql2.AdbaType.OTHER;
import static jdk.incubator.sql2.AdbaType.REAL;
import static jdk.incubator.sql2.AdbaType.REF_CURSOR;
import static jdk.incubator.sql2.AdbaType.ROWID;
import static jdk.incubator.sql2.AdbaType.SMALLINT;
import static jdk.incubator.sql2.AdbaType.SQLXML;
import static jdk.incubator.sql2.AdbaType.TIME;
import static jdk.incubator.sql2.AdbaType.TIMESTAMP;
import static jdk.incubator.sql2.AdbaType.TIMESTAMP_WITH_TIME_ZONE;
import static jdk.incubator.sql2.AdbaType.TIME_WITH_TIME_ZONE;
import static jdk.incubator.sql2.AdbaType.VARBINARY;
import static jdk.incubator.sql2.AdbaType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.penstock.type.Interval;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.ParameterizedRowOperation;
import jdk.incubator.sql2.Result.RowColumn;
import jdk.incubator.sql2.SqlType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Edge values of each type. A statement's first execution reads text, and later ones binary. */
class ScalarTypeTest extends Fixture {
  /** A value as SQL and Java write it. {@code sqlType} is null where ADBA has none. */
  private record Sample(String type, AdbaType sqlType, String literal, Object value) {
    String sql() {
      return "'" + literal.replace("'", "''") + "'::" + type;
    }
  }

  private static final List<Sample> SAMPLES = new ArrayList<>();

  static {
    add("bool", BOOLEAN, "t", true, "f", false);
    add("bit(1)", BIT, "1", true, "0", false);
    add("int2", SMALLINT, "-32768", Short.MIN_VALUE, "32767", Short.MAX_VALUE);
    add("int4", INTEGER, "-2147483648", Integer.MIN_VALUE, "2147483647", Integer.MAX_VALUE, "0", 0);
    add(
        "int8",
        BIGINT,
        "-9223372036854775808",
        Long.MIN_VALUE,
        "9223372036854775807",
        Long.MAX_VALUE);
    add("oid", BIGINT, "4294967295", 4_294_967_295L);
    add("float4", REAL, "0.1", 0.1f, "-0", -0f, "1e-45", Float.MIN_VALUE, "1e6", 1e6f);
    add("float4", REAL, "3.4028235e38", Float.MAX_VALUE, "NaN", Float.NaN);
    add("float8", DOUBLE, "0.1", 0.1, "-0", -0d, "5e-324", Double.MIN_VALUE, "2e23", 2e23);
    add(
        "float8",
        DOUBLE,
        "1e15",
        1e15,
        "0.00001",
        1e-5,
        "1.7976931348623157e308",
        Double.MAX_VALUE);
    add("float8", DOUBLE, "NaN", Double.NaN, "-Infinity", Double.NEGATIVE_INFINITY);
    for (String number :
        List.of(
            "0",
            "0.000",
            "-1.50",
            "10000",
            "9999.9999",
            "0.00000001",
            "-0.00010",
            "9".repeat(300) + ".1")) {
      add("numeric", NUMERIC, number, new BigDecimal(number));
    }
    if (observer.serverIsAtLeast(15)) {
      add("numeric(3,-2)", NUMERIC, "12345", new BigDecimal("12300"));
    }
    for (String text : List.of("", " ", "NULL", "it's \\ \"é\"\n🐘", "x".repeat(100_000))) {
      add("text", LONG_VARCHAR, text, text);
      add("varchar", VARCHAR, text, text);
    }
    add("name", VARCHAR, "naïve", "naïve");
    add("char(4)", CHAR, "é", "é   ");
    add(
        "bytea",
        VARBINARY,
        "",
        new byte[0],
        "\\x005c7827ff80",
        new byte[] {0, '\\', 'x', '\'', -1, -128});
    add(
        "date",
        DATE,
        "2000-01-01",
        LocalDate.of(2000, 1, 1),
        "1582-10-10",
        LocalDate.of(1582, 10, 10));
    add(
        "date",
        DATE,
        "0044-03-15 BC",
        LocalDate.of(-43, 3, 15),
        "0001-02-29 BC",
        LocalDate.of(0, 2, 29));
    add("date", DATE, "5874897-12-31", LocalDate.of(5_874_897, 12, 31));
    add("date", DATE, "infinity", LocalDate.MAX, "-infinity", LocalDate.MIN);
    add("time", TIME, "00:00", LocalTime.MIDNIGHT, "24:00", LocalTime.MAX);
    add("time", TIME, "23:59:59.999999", LocalTime.parse("23:59:59.999999"));
    add("timetz", TIME_WITH_TIME_ZONE, "12:00:00.5+05:45", OffsetTime.parse("12:00:00.5+05:45"));
    add("timetz", TIME_WITH_TIME_ZONE, "00:00-00:19:32", OffsetTime.parse("00:00-00:19:32"));
    add("timetz", TIME_WITH_TIME_ZONE, "24:00+00", LocalTime.MAX.atOffset(UTC));
    addTimestamps("1999-12-31 23:59:59.999999", "1999-12-31T23:59:59.999999");
    addTimestamps("2018-11-04 00:30", "2018-11-04T00:30"); // a time that São Paulo skipped
    addTimestamps("1800-01-01 00:00", "1800-01-01T00:00"); // zones had offsets with seconds
    addTimestamps("0001-12-31 23:59:59.01 BC", "0000-12-31T23:59:59.01");
    addTimestamps("294276-12-30 23:59:59.999999", "+294276-12-30T23:59:59.999999");
    add("timestamp", TIMESTAMP, "infinity", LocalDateTime.MAX, "-infinity", LocalDateTime.MIN);
    add(
        "timestamptz",
        TIMESTAMP_WITH_TIME_ZONE,
        "infinity",
        OffsetDateTime.MAX,
        "-infinity",
        OffsetDateTime.MIN);
    add("interval", null, "0", new Interval(0, 0, 0), "-0.000001 seconds", new Interval(0, 0, -1));
    add("interval", null, "100 hours 1.5 seconds", new Interval(0, 0, 360_001_500_000L));
    add("interval", null, "-1 day +2 hours", new Interval(0, -1, 7_200_000_000L));
    add("interval", null, "3 days", new Interval(0, 3, 0), "1 year", new Interval(12, 0, 0));
    add("interval", null, "-1 day -00:00:00.5", new Interval(0, -1, -500_000));
    add("uuid", null, "ffffffff-ffff-ffff-0000-000000000001", new UUID(-1, 1));
    add("xml", SQLXML, "<a>é</a>", "<a>é</a>");
    add("refcursor", REF_CURSOR, "portal", "portal");
    add("tid", ROWID, "(4294967295,65535)", "(4294967295,65535)");
    add("json", null, "{\"é\" : 1}", "{\"é\" : 1}");
    add("jsonb", null, "{\"é\" : 1}", "{\"é\": 1}");
    add("inet", null, "127.0.0.1/8", "127.0.0.1/8");
  }

  @ParameterizedTest
  @EnumSource
  void textAndBinaryGiveTheSameValueAndString(Settings settings) {
    closeAfterTest(settings.applyTo(session));
    forEachSample(
        sample -> {
          RowColumn text = row(session, "select " + sample.sql());
          RowColumn binary = row(session, "select " + sample.sql());
          assertThat(text.<Object>get()).as("from text").isEqualTo(sample.value());
          assertThat(binary.<Object>get()).as("from binary").isEqualTo(sample.value());
          assertThat(binary.get(String.class)).isEqualTo(text.get(String.class));
        });
  }

  @ParameterizedTest
  @EnumSource
  void serverReceivesTheValueThatWasSet(Settings settings) {
    closeAfterTest(settings.applyTo(session));
    forEachSample(
        sample -> {
          SqlType type = sample.sqlType() == null ? OTHER : sample.sqlType();
          assertTrue(isSame(sample).set("$1", sample.value(), type));
          if (type != BIT) {
            assertTrue(isSame(sample).set("$1", sample.value()));
          }
        });
  }

  @Test
  void serverReadsAColumnsStringBackAsTheSameValue() {
    forEachSample(
        sample ->
            assertTrue(
                isSame(sample)
                    .set("$1", row(session, "select " + sample.sql()).get(String.class))));
  }

  @Test
  void columnKnowsItsTypesEvenWhenNull() {
    forEachSample(
        sample -> {
          RowColumn column = row(session, "select null::" + sample.type());
          assertThat(column.<Object>get()).isNull();
          assertThat(column.javaType()).isEqualTo(sample.value().getClass());
          if (sample.sqlType() == null) {
            assertThat(column.sqlType()).isNotNull().isNotInstanceOf(AdbaType.class);
          } else {
            assertThat(column.sqlType()).isEqualTo(sample.sqlType());
          }
        });
  }

  @Test
  void databasesOwnDateStyleAndEncodingChangeNoValue() {
    setDatabaseDefault("DateStyle = German");
    setDatabaseDefault("client_encoding = LATIN1");
    RowColumn row = row(attached(builder()), "select timestamptz 'epoch', chr(128024)");
    assertThat(row.<Object>get()).isEqualTo(Instant.EPOCH.atOffset(UTC));
    assertThat(row.next().<Object>get()).isEqualTo("🐘");
  }

  @Test
  void instantIsKeptWhateverTheOffset() {
    var time = OffsetDateTime.parse("2020-01-01T00:00+05:45");
    assertThat(List.of(time, time.toInstant()))
        .allSatisfy(
            v ->
                assertThat(await(value(session, "select $1", v)))
                    .isEqualTo(time.withOffsetSameInstant(UTC)));
    assertThat(await(value(session, "select $1::text", Instant.MAX))).isEqualTo("infinity");
  }

  @Test
  void enumCreatedAfterConnectingIsItsLabelAndADomainItsBase() {
    observer.run("create type mood as enum ('glad'); create domain raw as bytea");
    for (int execution = 0; execution < 2; execution++) {
      RowColumn row = row(session, "select 'glad'::mood, $1::raw", (Object) new byte[] {1});
      assertThat(row.<Object>get()).isEqualTo("glad");
      assertThat(row.next().<Object>get()).isEqualTo(new byte[] {1});
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"SQL, DMY", "SQL, MDY", "German", "Postgres, DMY"})
  void dateStyleChangesNoValue(String style) {
    await(execute(session, "set DateStyle = '" + style + "'"));
    for (int execution = 0; execution < 2; execution++) {
      RowColumn row = row(session, "select date '2001-02-03', timestamp '2001-02-03 04:05'");
      assertThat(row.<Object>get()).isEqualTo(LocalDate.of(2001, 2, 3));
      assertThat(row.next().<Object>get()).isEqualTo(LocalDateTime.of(2001, 2, 3, 4, 5));
    }
  }

  /** Compares as text, since not every type has equality. Intervals differ in their days. */
  private ParameterizedRowOperation<List<RowColumn>> isSame(Sample sample) {
    String as = sample.type().equals("interval") ? "interval" : "text";
    return query(
        session, "select $1::%s::%s = %s::%2$s".formatted(sample.type(), as, sample.sql()));
  }

  private void assertTrue(Operation<List<RowColumn>> comparison) {
    assertThat(row(comparison).get(Boolean.class)).as("the server's verdict").isTrue();
  }

  private static void forEachSample(Consumer<Sample> check) {
    assertAll(
        SAMPLES.stream()
            .map(
                sample ->
                    () ->
                        assertAll(
                            "%.60s".formatted(sample.type() + " " + sample.literal()),
                            () -> check.accept(sample))));
  }

  private static void add(String type, AdbaType sqlType, Object... literalsAndValues) {
    for (int i = 0; i < literalsAndValues.length; i += 2) {
      SAMPLES.add(
          new Sample(type, sqlType, (String) literalsAndValues[i], literalsAndValues[i + 1]));
    }
  }

  private static void addTimestamps(String literal, String iso) {
    add("timestamp", TIMESTAMP, literal, LocalDateTime.parse(iso));
    add("timestamptz", TIMESTAMP_WITH_TIME_ZONE, literal + " UTC", OffsetDateTime.parse(iso + "Z"));
  }
}
