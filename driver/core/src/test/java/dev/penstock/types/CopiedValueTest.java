package dev.penstock.types;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.CopyTarget;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** COPY stores what an INSERT of the same value would, and refuses what it would. */
class CopiedValueTest extends Fixture {
  private static final List<CopyTarget> TARGETS =
      List.of(CopyTarget.of("t"), CopyTarget.of("t").asCsv());

  static Stream<Arguments> stored() {
    return Stream.of(
        Arguments.of("text", true),
        Arguments.of("text", "a\n\\.\nb"),
        Arguments.of("text", "\\."),
        Arguments.of("char(3)", "a"),
        Arguments.of("real", 0.1f),
        Arguments.of("real[]", new double[] {0.5, Double.NaN}),
        Arguments.of("numeric(4,1)", new BigDecimal("1.25")),
        Arguments.of("numeric(4,1)[]", List.of(new BigDecimal("1.25"))),
        Arguments.of("timestamp(0)", LocalDateTime.parse("2020-01-02T03:04:05.6")),
        Arguments.of("interval minute", Duration.ofSeconds(90)),
        Arguments.of("hstore", Map.of()));
  }

  @ParameterizedTest
  @MethodSource
  void stored(String type, Object value) {
    run("create table t (v " + type + ")");
    db.sql("insert into t values ($1)", new Object[] {value}).count().join();
    TARGETS.forEach(target -> copy(target, value));
    List<String> stored = db.sql("select v::text from t").list(String.class).join();
    assertThat(stored).hasSize(3).containsOnly(stored.get(0));
  }

  static Stream<Arguments> refused() {
    return Stream.of(
        Arguments.of("varchar(2)", "abc"),
        Arguments.of("varchar(2)[]", List.of("abc")),
        Arguments.of("text", "a\0b"),
        Arguments.of("json", "{"),
        Arguments.of("real", 1e300),
        Arguments.of("real", 1e-300),
        Arguments.of("numeric(2)", 100),
        Arguments.of("bit(2)", "101"),
        Arguments.of("positive", 0),
        Arguments.of("positive[]", List.of(0)));
  }

  @ParameterizedTest
  @MethodSource
  void refused(String type, Object value) {
    run("create domain positive as int check (value > 0); create table t (v " + type + ")");
    TARGETS.forEach(target -> assertFails(() -> copy(target, value)).isNotNull());
    assertThat(one(int.class, "select count(*) from t")).isZero();
  }

  @Test
  void aRecordMayHoldTextThatOnlyTheServerReads() {
    record Place(String text) {}
    record Visit(String address, List<String> stays, Place place) {}
    db = open(builder().codec("point", Place.class, Place::new, Place::text));
    run("create table t (address inet, stays interval[], place point)");
    Visit visit = new Visit("192.0.2.1", List.of("1 mon"), new Place("(1,2)"));
    db.copyIn("t", Visit.class, List.of(visit)).join();
    assertThat(one(Visit.class, "select * from t")).isEqualTo(visit);
  }

  private void copy(CopyTarget target, Object value) {
    db.copyIn(target, Object[].class, List.<Object[]>of(new Object[] {value})).join();
  }
}
