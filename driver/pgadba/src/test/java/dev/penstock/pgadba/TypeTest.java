package dev.penstock.pgadba;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.config.PenstockSessionProperty;
import dev.penstock.type.TypeCodec;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;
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

class TypeTest extends Fixture {
  private static final LocalDate DAY = LocalDate.of(2019, 2, 28);
  private static final LocalDateTime NOON = DAY.atTime(12, 0, 1, 500_000);
  private static final OffsetDateTime ABROAD = NOON.atOffset(ZoneOffset.ofHoursMinutes(5, 30));

  private static final List<Object> VALUES =
      List.of(
          new Point(1e-300, Double.NaN),
          new Line(1, -2, 3.5),
          new LineSegment(1, 2, Double.NEGATIVE_INFINITY, 4),
          new Box(1, 2, 3, 4),
          new Path(false, new Point(1, 2), new Point(3, 4)),
          new Path(true, new Point(1, 2)),
          new Polygon(new Point(0, 0), new Point(1e20, 0), new Point(0, 1)),
          new Circle(1, 2, 3),
          new IntegerRange(-1, 3, false, true),
          new IntegerRange(1, 1, true, false),
          new IntegerRange(),
          new LongRange(null, Long.MAX_VALUE, true, false),
          new LongRange(null, null, false, false),
          new NumericRange(new BigDecimal("-0.10"), new BigDecimal("1E+3"), false, true),
          new LocalDateRange(DAY, DAY, true, true),
          new LocalDateRange(LocalDate.of(-43, 3, 15), LocalDate.MAX, true, true),
          new LocalDateTimeRange(LocalDateTime.MIN, NOON.withYear(12_345), false, true),
          new LocalDateTimeRange(NOON.withYear(0), NOON.withNano(0), true, false),
          new OffsetDateTimeRange(ABROAD, OffsetDateTime.MAX, true, false),
          new OffsetDateTimeRange(ABROAD.withYear(-1), null, false, false));

  private static final Map<Class<?>, Object> SAMPLES =
      Map.ofEntries(
          Map.entry(Boolean.class, true),
          Map.entry(Short.class, (short) 2),
          Map.entry(Integer.class, 4),
          Map.entry(Long.class, 8L),
          Map.entry(Float.class, 0.5f),
          Map.entry(Double.class, 0.1),
          Map.entry(BigDecimal.class, new BigDecimal("1.50")),
          Map.entry(String.class, "7"),
          Map.entry(UUID.class, new UUID(1, 2)),
          Map.entry(byte[].class, new byte[] {0, -1}),
          Map.entry(LocalDate.class, DAY),
          Map.entry(LocalTime.class, NOON.toLocalTime()),
          Map.entry(LocalDateTime.class, NOON),
          Map.entry(OffsetTime.class, ABROAD.toOffsetTime()),
          Map.entry(OffsetDateTime.class, NOON.atOffset(ZoneOffset.UTC)),
          Map.entry(Duration.class, Duration.ofMinutes(90)),
          Map.entry(InetAddress.class, InetAddress.getLoopbackAddress()),
          Map.entry(Object.class, 4));

  private static Object sample(Class<?> type) {
    if (type.isArray() && type != byte[].class) {
      Object array = Array.newInstance(type.componentType(), 2);
      Array.set(array, 0, sample(type.componentType()));
      return array;
    }
    return Stream.concat(Stream.ofNullable(SAMPLES.get(type)), VALUES.stream())
        .filter(type::isInstance)
        .findFirst()
        .orElseThrow();
  }

  @Test
  void eachConstantSendsItsType() {
    Session session = session();
    for (PgAdbaType type : PgAdbaType.values()) {
      Object value = type == PgAdbaType.ROWID ? "(0,1)" : sample(type.getJavaType());
      String name = type.getJavaType() == Object.class ? "int4" : type.getName();
      var typed = session.rowOperation("select pg_typeof($1) = '%s'::regtype".formatted(name));
      assertThat(one(typed.set("$1", value, type), Boolean.class)).as("%s", type).isTrue();
      var echo = session.rowOperation("select $1").set("$1", value, type);
      assertThat((Object) one(echo, type.getJavaType())).as("%s", type).isEqualTo(value);
      var none = session.rowOperation("select $1").set("$1", (Object) null, type);
      assertThat(one(none, String.class)).as("%s", type).isNull();
    }
  }

  @Test
  void valuesComeBackAsTheyWereSentInTextAndInBinary() {
    Session session = session();
    for (Object value : VALUES) {
      Object[] array = (Object[]) Array.newInstance(value.getClass(), 2);
      array[1] = value;
      for (int run = 0; run < 2; run++) {
        Object back = one(session.rowOperation("select $1").set("$1", value), value.getClass());
        assertThat(back).isEqualTo(value).hasSameHashCodeAs(value);
        assertThat(one(session.rowOperation("select $1").set("$1", array), array.getClass()))
            .isEqualTo(array);
      }
    }
  }

  @Test
  void theServerReadsTheValuesAsTheyAreMeant() {
    Session session = session();
    Map.of(
            new IntegerRange(0, 3, false, true), "[1,4)",
            new LocalDateRange(LocalDate.of(-43, 3, 15), LocalDate.MAX, true, true),
                "[\"0044-03-15 BC\",infinity]",
            new OffsetDateTimeRange(ABROAD, null, true, true), "[\"2019-02-28 06:30:01.0005+00\",)",
            new Circle(1, 2, 3), "<(1,2),3>",
            new Path(false, new Point(1, 2), new Point(3, 4)), "[(1,2),(3,4)]")
        .forEach(
            (value, text) ->
                assertThat(one(session.rowOperation("select $1").set("$1", value), String.class))
                    .isEqualTo(text));
    var lower =
        session.rowOperation("select lower($1)").set("$1", new LongRange(5L, 9L, true, true));
    assertThat(one(lower, Object.class)).isEqualTo(5L);
    var names = session.rowOperation("select $1").set("$1", new String[] {"a"});
    assertThat(one(names, String[].class)).containsExactly("a");
  }

  @Test
  void aValueHasTheTypeThatPgAdbaGivesIt() {
    Session session = session();
    String sql = "select pg_typeof($1)::text";
    Map.of(
            "a",
            "character varying",
            'a',
            "character",
            new Character[] {'a'},
            "character[]",
            InetAddress.getLoopbackAddress(),
            "cidr",
            new InetAddress[] {InetAddress.getLoopbackAddress()},
            "cidr[]")
        .forEach(
            (value, type) ->
                assertThat(one(session.rowOperation(sql).set("$1", value), String.class))
                    .isEqualTo(type));
    var tenth = session.rowOperation("select $1::numeric").set("$1", 0.1f, AdbaType.FLOAT);
    assertThat(one(tenth, String.class)).isEqualTo("0.1");
    await(session.arrayRowCountOperation("select concat($1)").set("$1", List.of("a", "b")));
  }

  @Test
  void valuesWorkInBatchesAndStages() {
    Session session = session();
    await(session.operation("create temp table t (p point)"));
    Point[] points = {null, new Point(1, 2)};
    await(session.arrayRowCountOperation("insert into t select $1").set("$1", points));
    await(
        session
            .rowCountOperation("insert into t values ($1)")
            .set("$1", CompletableFuture.completedFuture(new Point(3, 4))));
    assertThat(all(session.rowOperation("table t"), Point.class))
        .containsExactly(null, new Point(1, 2), new Point(3, 4));
  }

  @Test
  void whatDoesNotFitIsRefused() {
    Session session = session();
    Map.of(
            "select '(1,2,3)'::text", Point.class,
            "select 'wide'::text", IntegerRange.class,
            "select box '(1,2),(3,4)'", LineSegment.class,
            "select int8range(1, 5000000000)", IntegerRange.class)
        .forEach(
            (sql, type) ->
                assertThatThrownBy(() -> one(session.rowOperation(sql), type))
                    .hasCauseInstanceOf(ClassCastException.class));
  }

  @Test
  void settersChangeAValueAndValuesAreOrdered() {
    IntegerRange range = new IntegerRange();
    range.setLower(1);
    range.setUpper(3);
    range.setUpperInclusive(true);
    assertThat(range.isEmpty()).isFalse();
    assertThat(range).isEqualTo(new IntegerRange(2, 4, true, false));
    assertThat(
            List.of(
                new IntegerRange(),
                new IntegerRange(null, 9, false, false),
                range,
                new IntegerRange(2, null, true, false)))
        .isSorted()
        .doesNotHaveDuplicates();
    Point point = new Point(1, 1);
    point.setY(5);
    assertThat(List.of(new Point(1, 1), point, new Point(2, 0))).isSorted().doesNotHaveDuplicates();
    assertThat((Object) new Box(1, 2, 3, 4)).isNotEqualTo(new LineSegment(1, 2, 3, 4));
  }

  @Test
  void aRangeIsEmptyOrRefusedWhereTheServersIs() {
    Session session = session();
    for (String ends : List.of("[]", "[)", "(]", "()")) {
      boolean lower = ends.startsWith("[");
      boolean upper = ends.endsWith("]");
      for (int to = 1; to <= 3; to++) {
        var whole = new IntegerRange(1, to, lower, upper);
        String sql = "select int4range(1, %s, '%s')".formatted(to, ends);
        assertThat(whole).hasToString(text(session, sql));
        assertThat(whole.isEmpty()).isEqualTo(text(session, sql).equals("empty"));
        var exact = new NumericRange(new BigDecimal("1.0"), new BigDecimal(to), lower, upper);
        sql = "select isempty(numrange(1, %s, '%s'))".formatted(to, ends);
        assertThat(exact.isEmpty()).isEqualTo(one(session.rowOperation(sql), Boolean.class));
      }
    }
  }

  @Test
  void boundsInTheWrongOrderAreRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> new IntegerRange(2, 1, true, true));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new LocalDateTimeRange(NOON, NOON.minusHours(1), true, false));
    IntegerRange changed = new IntegerRange(2, 5, true, false);
    changed.setUpper(1);
    changed.setUpperInclusive(true);
    var echo = session().rowOperation("select $1").set("$1", changed);
    assertThatThrownBy(() -> await(echo)).hasMessageContaining("lower bound");
  }

  @Test
  void theProgramsOwnCodecsAreKept() {
    record Search(String text) {}
    var own = List.of(new TypeCodec<>("tsquery", Search.class, Search::new, Search::text));
    Session session =
        open(builder().sessionProperty(PenstockSessionProperty.TYPE_CODECS, own)).getSession();
    assertThat(one(session.rowOperation("select 'a'::tsquery"), Search.class).text())
        .isEqualTo("'a'");
    assertThat(one(session.rowOperation("select point(1, 2)"), Point.class).getY()).isEqualTo(2);
  }

  @Test
  void bitsAreBytesBothWays() {
    Session session = session();
    byte[] bytes = {0, -128, 5};
    var echo = session.rowOperation("select $1").set("$1", bytes, PgAdbaType.BIT);
    assertThat(one(echo, byte[].class)).isEqualTo(bytes);
    assertThat(one(session.rowOperation("select B'1000000101'::varbit"), byte[].class))
        .containsExactly(2, 5);
    byte[][] several = {bytes, null};
    var array = session.rowOperation("select $1").set("$1", several, PgAdbaType.BIT_ARRAY);
    assertThat(one(array, byte[][].class)).isDeepEqualTo(several);
  }

  @Test
  void aColumnHasPgAdbasTypeAndClass() {
    String sql =
        "select 1, null::int8, 1::int2, true, 'a'::text, point(1, 2), array[1], array[1, null],"
            + " array[int4range(1, 2)], B'101', interval '1 hour'";
    List<Object> seen = new ArrayList<>();
    await(
        session()
            .rowOperation(sql)
            .collect(
                () -> seen,
                (all, row) ->
                    row.forEach(
                        column ->
                            all.add(
                                Arrays.deepToString(
                                    new Object[] {
                                      column.sqlType() instanceof PgAdbaType type ? type : null,
                                      column.javaType().getSimpleName(),
                                      column.get()
                                    })))));

    assertThat(seen)
        .containsExactly(
            "[INTEGER, int, 1]",
            "[BIGINT, long, null]",
            "[SMALLINT, short, 1]",
            "[BOOLEAN, boolean, true]",
            "[LONGVARCHAR, String, a]",
            "[POINT, Point, (1.0,2.0)]",
            "[INTEGER_ARRAY, int[], [1]]",
            "[INTEGER_ARRAY, int[], [1, null]]",
            "[INTEGER_RANGE_ARRAY, IntegerRange[], [[1,2)]]",
            "[BIT, byte[], [5]]",
            "[INTERVAL, Duration, PT1H]");
  }
}
