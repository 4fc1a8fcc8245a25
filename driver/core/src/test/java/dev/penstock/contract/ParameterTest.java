package dev.penstock.contract;

import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.query;
import static dev.penstock.contract.Queries.row;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.submit;
import static java.time.ZoneOffset.UTC;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.joining;
import static jdk.incubator.sql2.AdbaType.BIGINT;
import static jdk.incubator.sql2.AdbaType.BINARY;
import static jdk.incubator.sql2.AdbaType.BIT;
import static jdk.incubator.sql2.AdbaType.BLOB;
import static jdk.incubator.sql2.AdbaType.BOOLEAN;
import static jdk.incubator.sql2.AdbaType.CHAR;
import static jdk.incubator.sql2.AdbaType.CLOB;
import static jdk.incubator.sql2.AdbaType.DATALINK;
import static jdk.incubator.sql2.AdbaType.DATE;
import static jdk.incubator.sql2.AdbaType.DECIMAL;
import static jdk.incubator.sql2.AdbaType.DISTINCT;
import static jdk.incubator.sql2.AdbaType.DOUBLE;
import static jdk.incubator.sql2.AdbaType.FLOAT;
import static jdk.incubator.sql2.AdbaType.INTEGER;
import static jdk.incubator.sql2.AdbaType.JAVA_OBJECT;
import static jdk.incubator.sql2.AdbaType.LONG_NVARCHAR;
import static jdk.incubator.sql2.AdbaType.LONG_VARBINARY;
import static jdk.incubator.sql2.AdbaType.LONG_VARCHAR;
import static jdk.incubator.sql2.AdbaType.NCHAR;
import static jdk.incubator.sql2.AdbaType.NCLOB;
import static jdk.incubator.sql2.AdbaType.NUMERIC;
import static jdk.incubator.sql2.AdbaType.NVARCHAR;
import static jdk.incubator.sql2.AdbaType.OTHER;
import static jdk.incubator.sql2.AdbaType.REAL;
import static jdk.incubator.sql2.AdbaType.REF;
import static jdk.incubator.sql2.AdbaType.REF_CURSOR;
import static jdk.incubator.sql2.AdbaType.ROWID;
import static jdk.incubator.sql2.AdbaType.SMALLINT;
import static jdk.incubator.sql2.AdbaType.SQLXML;
import static jdk.incubator.sql2.AdbaType.TIME;
import static jdk.incubator.sql2.AdbaType.TIMESTAMP;
import static jdk.incubator.sql2.AdbaType.TIMESTAMP_WITH_TIME_ZONE;
import static jdk.incubator.sql2.AdbaType.TIME_WITH_TIME_ZONE;
import static jdk.incubator.sql2.AdbaType.TINYINT;
import static jdk.incubator.sql2.AdbaType.VARBINARY;
import static jdk.incubator.sql2.AdbaType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.entry;

import dev.penstock.type.Interval;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParameterTest extends Fixture {
  private static final String TYPE_OF = "select pg_typeof($1)::text";

  @Test
  void idsAreNumbersWithOrWithoutTheDollarInAnyOrder() {
    var query =
        query(session, "select $1 || $2 || $1").set("2", "b", VARCHAR).set("$1", "a", VARCHAR);
    assertThat(row(query).get(String.class)).isEqualTo("aba");
  }

  @Test
  void otherAndRepeatedIdsAreRefused() {
    assertThat(Arrays.asList("", "$", "$0", "0", "-1", "+1", "name", "?", ":1", "$$1", "1 ", null))
        .allSatisfy(
            id ->
                assertThatIllegalArgumentException()
                    .isThrownBy(() -> query(session, "").set(id, 1)));
    assertThatIllegalArgumentException().isThrownBy(() -> query(session, "", 1).set("1", 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"$1", "$2"})
  void unsetPlaceholderFailsTheOperation(String onlyId) {
    var operation = session.rowCountOperation("insert into t values ($1), ($2)").set(onlyId, 1);
    failure(submit(operation));
    assertUsable(session);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void sqlTypePicksTheServersType() {
    assertTypes("boolean", true, BOOLEAN);
    assertTypes("bit", true, BIT);
    assertTypes("smallint", 1, SMALLINT, TINYINT);
    assertTypes("integer", 1L, INTEGER);
    assertTypes("bigint", 1, BIGINT);
    assertTypes("real", 1.5, REAL);
    assertTypes("double precision", 1.5f, DOUBLE, FLOAT);
    assertTypes("numeric", 1, NUMERIC, DECIMAL);
    assertTypes("character varying", "a", VARCHAR, NVARCHAR);
    assertTypes("text", "a", LONG_VARCHAR, LONG_NVARCHAR, CLOB, NCLOB);
    assertTypes("character", "a", CHAR, NCHAR);
    assertTypes("bytea", new byte[1], VARBINARY, BINARY, LONG_VARBINARY, BLOB);
    assertTypes("date", LocalDate.EPOCH, DATE);
    assertTypes("time without time zone", LocalTime.NOON, TIME);
    assertTypes("timestamp without time zone", LocalDate.EPOCH.atStartOfDay(), TIMESTAMP);
    assertTypes("time with time zone", LocalTime.NOON.atOffset(UTC), TIME_WITH_TIME_ZONE);
    assertTypes("timestamp with time zone", Instant.EPOCH, TIMESTAMP_WITH_TIME_ZONE);
    assertTypes("xml", "<a/>", SQLXML);
    assertTypes("refcursor", "a", REF_CURSOR);
    assertTypes("tid", "(0,1)", ROWID);
  }

  @Test
  void withoutASqlTypeTheClassPicks() {
    assertThat(
            List.of(
                entry(true, "boolean"),
                entry((byte) 1, "smallint"),
                entry((short) 1, "smallint"),
                entry(1, "integer"),
                entry(1L, "bigint"),
                entry(1f, "real"),
                entry(1d, "double precision"),
                entry(BigDecimal.ONE, "numeric"),
                entry('c', "character varying"),
                entry(new byte[1], "bytea"),
                entry(Instant.EPOCH, "timestamp with time zone"),
                entry(new UUID(1, 2), "uuid"),
                entry(Duration.ZERO, "interval")))
        .allSatisfy(
            expected -> {
              assertThat(await(value(session, TYPE_OF, expected.getKey())))
                  .isEqualTo(expected.getValue());
              for (SqlType byClass : List.of(OTHER, JAVA_OBJECT, DISTINCT, AdbaType.NULL)) {
                assertThat(typeOf(expected.getKey(), byClass)).isEqualTo(expected.getValue());
              }
            });
  }

  @Test
  void stringsAreLeftForTheServerToInfer() {
    observer.run("create type mood as enum ('sad', 'glad')");
    assertThat(await(value(session, "select 'glad'::mood = $1", "glad"))).isEqualTo(true);
    assertThat(await(value(session, "select 41 + $1", "1"))).isEqualTo(42);
    assertThat(await(value(session, "select jsonb_typeof($1)", "{\"a\":1}"))).isEqualTo("object");
    assertThat(
            row(query(session, "select 'sad'::mood < $1").set("$1", "glad", OTHER))
                .get(Boolean.class))
        .isTrue();
  }

  @Test
  void nullIsNullAndEmptyIsNot() {
    String isNull = "select $1::int is null";
    assertThat(
            List.of(
                query(session, isNull).set("$1", (Object) null),
                query(session, isNull).set("$1", (Object) null, INTEGER),
                query(session, isNull).set("$1", (Object) null, AdbaType.NULL),
                query(session, isNull).set("$1", (CompletionStage<?>) null),
                query(session, isNull).set("$1", completedFuture(null), INTEGER),
                query(session, "select $1::text = ''", ""),
                query(session, "select length($1) = 0", (Object) new byte[0])))
        .allSatisfy(query -> assertThat(row(query).get(Boolean.class)).isTrue());
  }

  @Test
  void inexactValueFailsUnsent() {
    assertThat(
            List.of(
                entry(1L << 40, INTEGER),
                entry(32_768, SMALLINT),
                entry(1.5, BIGINT),
                entry(Double.NaN, BIGINT),
                entry(0x1p63, BIGINT),
                entry(new BigDecimal("0.5"), INTEGER),
                entry(BigInteger.ONE.shiftLeft(63), BIGINT),
                entry(0.1, REAL),
                entry(16_777_217, REAL),
                entry(Long.MAX_VALUE, DOUBLE),
                entry(new BigDecimal("1e131072"), NUMERIC),
                entry(new BigDecimal("1e-16384"), NUMERIC),
                entry(LocalDate.of(9_000_000, 1, 1), DATE),
                entry(LocalDateTime.of(600_000, 1, 1, 0, 0), TIMESTAMP),
                entry(LocalDate.EPOCH.atTime(12, 0), DATE),
                entry(Duration.ofDays(1L << 40), OTHER),
                entry("half a pair \ud83d", VARCHAR),
                entry(new UUID(1, 2), INTEGER),
                entry(new Object(), OTHER),
                entry("a", REF),
                entry("a", DATALINK)))
        .allSatisfy(
            bad -> {
              var insert = session.rowCountOperation("insert into t select length($1::text)");
              assertThat(failure(submit(insert.set("$1", bad.getKey(), bad.getValue()))))
                  .isInstanceOf(ClassCastException.class);
            });
    assertUsable(session);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void refusalNamesTheParameterButNotItsValue() {
    assertThat(failure(submit(query(session, "select $1").set("$1", 9_876_543_210L, INTEGER))))
        .hasMessageContaining("$1")
        .hasMessageNotContaining("9876543210");
  }

  @Test
  void timesRoundToMicroseconds() {
    LocalDateTime midnight = LocalDate.of(1999, 12, 31).atStartOfDay();
    assertThat(await(value(session, "select $1", midnight.plusNanos(1900))))
        .isEqualTo(midnight.plusNanos(2000));
    assertThat(await(value(session, "select $1", midnight.plusNanos(1400))))
        .isEqualTo(midnight.plusNanos(1000));
    assertThat(await(value(session, "select $1", midnight.minusNanos(100)))).isEqualTo(midnight);
    assertThat(await(value(session, "select $1", LocalTime.ofNanoOfDay(1900))))
        .isEqualTo(LocalTime.ofNanoOfDay(2000));
    assertThat(await(value(session, "select $1", Duration.ofNanos(-1900))))
        .isEqualTo(new Interval(0, 0, -2));
  }

  @Test
  void nulInTextOrSqlFailsAndIsNeverCutShort() {
    failure(value(session, "select $1::text", "a\0b"));
    assertThat(catchThrowable(() -> execute(session, "insert into t values (1)\0, (2)").join()))
        .isNotNull();
    assertUsable(session);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void submitFreezesMutableValues() {
    Session unattached = newSession();
    byte[] bytes = {1};
    var echoed = value(unattached, "select $1", (Object) bytes);
    bytes[0] = 2;
    unattached.attach();
    assertThat(await(echoed)).isEqualTo(new byte[] {1});
  }

  @Test
  void parameterCountIsLimitedOnlyByTheProtocol() {
    assertThat(countParameters(40_000).join()).isEqualTo(40_000);
    assertThat(countParameters(65_535).join()).isEqualTo(65_535);
    assertThatThrownBy(() -> submit(query(session, "select 1").set("99999999999", 1)).join())
        .hasMessageFindingMatch("65,?535");
    assertThatThrownBy(() -> countParameters(70_000).join()).hasMessageFindingMatch("65,?535");
    assertUsable(session);
  }

  @Test
  void stageDelaysItsOperationAndLaterOnes() {
    var late = new CompletableFuture<Integer>();
    var earlier = insert(session, 1);
    insert(session, late);
    var later = insert(session, 3);
    await(earlier);
    assertThat(observer.stored()).containsExactly(1);
    late.complete(2);
    await(later);
    assertThat(observer.stored()).containsExactly(1, 2, 3);
  }

  @Test
  void stageMayBeAnEarlierOperations() {
    await(insert(session, value(session, "select 42")));
    assertThat(observer.stored()).containsExactly(42);
  }

  @Test
  void failedStageFailsItsOperationWithThatCause() {
    var failed = value(session, DIVIDE_BY_ZERO);
    assertThat(List.of(failed, failed.thenApply(n -> n)))
        .allSatisfy(
            stage ->
                assertThat(failure(insert(session, stage)))
                    .isInstanceOf(IllegalArgumentException.class)
                    .cause()
                    .isSameAs(failure(failed)));
    assertUsable(session);
  }

  private void assertTypes(String expected, Object sample, SqlType... types) {
    for (SqlType type : types) {
      assertThat(typeOf(sample, type)).as(type.getName()).isEqualTo(expected);
      assertThat(typeOf(null, type)).as("null as " + type.getName()).isEqualTo(expected);
    }
  }

  private String typeOf(Object value, SqlType type) {
    return row(query(session, TYPE_OF).set("$1", value, type)).get(String.class);
  }

  private CompletableFuture<Object> countParameters(int count) {
    String list = IntStream.rangeClosed(1, count).mapToObj(n -> "$" + n).collect(joining(","));
    return value(
        session,
        "select cardinality(array[" + list + "])",
        Collections.nCopies(count, 7).toArray());
  }
}
