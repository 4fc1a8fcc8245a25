package dev.penstock.contract;

import static dev.penstock.contract.Queries.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Period;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import jdk.incubator.sql2.Result.RowColumn;
import jdk.incubator.sql2.SqlRef;
import org.junit.jupiter.api.Test;

/** Reading a column as a class other than its default, from text and from binary. */
class ConversionTest extends Fixture {
  @Test
  void numberIsReadAsAnyClassThatHoldsItExactly() {
    for (String type : List.of("int2", "int4", "int8", "float4", "float8", "numeric", "text")) {
      assertReads("7::" + type, (byte) 7, (short) 7, 7, 7L, 7f, 7d, BigInteger.valueOf(7), "7");
    }
    assertReads("7::int8", new BigDecimal("7"));
    assertReads("7.000", 7, 7L, BigInteger.valueOf(7));
    assertReads("1.5::float8", 1.5f, new BigDecimal("1.5"));
    assertReads("0.25", 0.25f, 0.25);
    assertReads("0.1::float4", (double) 0.1f);
    assertReads("1e30", BigInteger.TEN.pow(30));
    assertReads("'-9223372036854775808'::numeric", Long.MIN_VALUE);
    assertReads("'NaN'::numeric", Double.NaN);
    assertReads("'-Infinity'::numeric", Double.NEGATIVE_INFINITY);
  }

  @Test
  void primitivesAndObjectAreAccepted() {
    RowColumn row = row(session, "select 7, true");
    assertThat(
            Stream.<Class<?>>of(
                    byte.class,
                    short.class,
                    int.class,
                    long.class,
                    float.class,
                    double.class,
                    Object.class)
                .<Object>map(row::get))
        .containsExactly((byte) 7, (short) 7, 7, 7L, 7f, 7d, 7);
    assertThat(row.next().get(boolean.class)).isTrue();
  }

  @Test
  void numbersAndBooleansAreParsedFromText() {
    assertReads("'-1.50'::varchar", new BigDecimal("-1.50"), -1.5);
    assertReads("'true'::text", true);
    assertReads("'false'::text", false);
  }

  @Test
  void intervalIsAPeriodOnRequest() {
    assertReads("interval '1 year 2 months -3 days'", Period.of(1, 2, -3));
  }

  @Test
  void nullIsNullExceptAsAPrimitive() {
    for (RowColumn row : inBothFormats("null::int")) {
      assertThat(
              Stream.<Class<?>>of(Integer.class, Long.class, String.class, Object.class)
                  .<Object>map(row::get))
          .containsOnlyNulls();
    }
    assertRefused("null::int", int.class, long.class, double.class);
    assertRefused("null::bool", boolean.class);
  }

  @Test
  void overflowIsRefused() {
    assertRefused("128", Byte.class, byte.class);
    assertRefused("32768", Short.class);
    assertRefused("2147483648", Integer.class, int.class);
    assertRefused("9223372036854775808", Long.class);
    assertRefused("9223372036854775808::float8", Long.class);
    assertRefused("'2147483648'::text", Integer.class);
    assertRefused("1e300::float8", Float.class, Long.class);
    assertRefused("1e400", Double.class);
  }

  @Test
  void lostDigitsAreRefused() {
    assertRefused("1.5", Integer.class, Long.class, BigInteger.class);
    assertRefused("1.5::float8", Integer.class, Long.class, BigInteger.class);
    assertRefused("0.1::float8", Float.class);
    assertRefused("16777217", Float.class);
    assertRefused("9007199254740993", Double.class);
    assertRefused("9223372036854775807", Double.class, Float.class);
    assertRefused("0.12345678901234567890123", Double.class);
  }

  @Test
  void valuesWithNoEqualInTheClassAreRefused() {
    assertRefused("'NaN'::numeric", BigDecimal.class, Long.class);
    assertRefused("'Infinity'::numeric", BigDecimal.class, Long.class);
    assertRefused("'NaN'::float8", BigDecimal.class, Integer.class);
    assertRefused("interval '1 month'", Duration.class);
    assertRefused("interval '1 day 1 second'", Period.class);
    assertRefused("timestamp '2020-01-02 03:04:05'", LocalTime.class, LocalDate.class);
  }

  @Test
  void unrelatedClassesAreRefused() {
    assertRefused("1", UUID.class, LocalDate.class, Thread.class, SqlRef.class);
    assertRefused("'seven'::text", Integer.class, Double.class, BigDecimal.class, Boolean.class);
    assertRefused("current_date", Integer.class, Boolean.class);
  }

  private List<RowColumn> inBothFormats(String expression) {
    String sql = "select " + expression + " as the_column";
    return List.of(row(session, sql), row(session, sql));
  }

  private void assertReads(String expression, Object... values) {
    for (RowColumn row : inBothFormats(expression)) {
      for (Object expected : values) {
        assertThat((Object) row.get(expected.getClass())).as(expression).isEqualTo(expected);
      }
    }
  }

  private void assertRefused(String expression, Class<?>... classes) {
    for (RowColumn row : inBothFormats(expression)) {
      for (Class<?> type : classes) {
        assertThatThrownBy(() -> row.get(type), "%s as %s", expression, type)
            .isInstanceOf(ClassCastException.class)
            .hasMessageContaining("the_column");
      }
    }
  }
}
