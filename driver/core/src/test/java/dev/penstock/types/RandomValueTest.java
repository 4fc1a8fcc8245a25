package dev.penstock.types;

import static dev.penstock.config.PenstockSessionProperty.BINARY_TRANSFER_DISABLE;
import static java.util.Arrays.asList;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.penstock.api.CopyTarget;
import dev.penstock.api.Row;
import dev.penstock.type.Range;
import java.lang.reflect.Array;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Random values of every type go to the server and back, alone and inside every container. */
class RandomValueTest extends Fixture {
  record Holder(Object item, List<Object> items, Object wrapped) {}

  private Dice dice;

  @ParameterizedTest
  @EnumSource
  void valuesSurviveAloneAndNested(Environment environment) {
    environment.enter(this, builder());
    forEachKind(environment.ordinal(), this::alone, this::many, this::nested);
  }

  @ParameterizedTest
  @EnumSource(names = {"VERBOSE", "STANDARD"})
  void valuesSurviveWithBinaryTransferDisabled(Environment environment) {
    String oids =
        one(
            String.class,
            "select string_agg(oid || ',' || typarray, ',') from pg_type where typname ~ $1",
            Kind.ALL.stream().map(Kind::type).collect(joining("|", "^(", ")(_holder|_range)?$")));
    environment.enter(this, builder().property(BINARY_TRANSFER_DISABLE, oids));
    forEachKind(10 + environment.ordinal(), this::alone, this::many, this::nested);
  }

  @ParameterizedTest
  @EnumSource(names = {"STANDARD", "GERMAN"})
  void valuesSurviveCopyAndBatches(Environment environment) {
    environment.enter(this, builder());
    forEachKind(30 + environment.ordinal(), this::stored);
  }

  private void stored(Kind kind) {
    List<Object[]> rows = new ArrayList<>();
    for (Kind.Sample sample :
        Stream.generate(() -> kind.samples().apply(dice)).limit(10).toList()) {
      rows.add(new Object[] {sample.literal(), sample.value(), asList(sample.value(), null)});
    }
    String create = "drop table if exists t; create table t (literal text, item %s, items %1$s[])";
    run(create.formatted(kind.type()));
    db.copyIn("t", Object[].class, rows).join();
    db.copyIn(CopyTarget.of("t").asCsv(), Object[].class, rows).join();
    db.batch("insert into t values ($1, $2, $3)", rows).join();
    String same =
        """
        select count(*) from t
        where (item::text, items::text) = (literal::%s::text, array[literal::%1$s, null]::text)
        """;
    assertThat(one(int.class, same.formatted(kind.type()))).as(kind.type()).isEqualTo(30);
  }

  @Test
  void aStringIsTheServersOwnText() {
    Environment.PLAIN.enter(this, builder());
    forEachKind(
        20,
        kind -> {
          for (int i = 0; i < 10; i++) {
            String value = kind.sql(kind.samples().apply(dice));
            assertReadsAsServersText(value);
            assertReadsAsServersText("array[" + value + ", null]");
          }
        });
  }

  private void assertReadsAsServersText(String expression) {
    for (Row row : textAndBinary("select %s, format('%%s', %1$s)".formatted(expression))) {
      assertThat(row.get(0, String.class)).as(expression).isEqualTo(row.get(1));
    }
  }

  @SafeVarargs
  private void forEachKind(long seed, Consumer<Kind>... checks) {
    dice = new Dice(seed);
    assertAll(
        Kind.ALL.stream()
            .flatMap(kind -> Stream.of(checks).map(check -> () -> check.accept(kind))));
  }

  private void alone(Kind kind) {
    for (int i = 0; i < 2; i++) {
      Kind.Sample sample = kind.samples().apply(dice);
      Class<?> readAs = kind.isDefault() ? Object.class : kind.javaType();
      roundTrip(kind.type(), kind.sql(sample), readAs, sample.value());
      roundTrip(kind.type() + "_domain", kind.sql(sample), readAs, sample.value());
    }
  }

  /** One array tries many values for the price of one statement. */
  private void many(Kind kind) {
    Object[] values = (Object[]) Array.newInstance(kind.javaType(), 40);
    StringJoiner elements = new StringJoiner(", ", "array[null, ", "]");
    for (int i = 1; i < values.length; i++) {
      Kind.Sample sample = kind.samples().apply(dice);
      values[i] = sample.value();
      elements.add(kind.sql(sample));
    }
    roundTrip(kind.type() + "[]", elements.toString(), values.getClass(), values);
    roundTrip(
        kind.type() + "_domain[]",
        elements.toString(),
        asList(values),
        row -> row.getList(0, kind.javaType()).toArray(),
        values);
  }

  private void nested(Kind kind) {
    if (kind.javaType() == Duration.class) {
      return; // an Object is an Interval
    }
    Kind.Sample sample = kind.samples().apply(dice);
    Object value = sample.value();
    String sql = kind.sql(sample);
    Object read = kind.isDefault() ? value : one(String.class, "select " + sql);
    Object[][] grid = (Object[][]) Array.newInstance(kind.javaType(), 2, 2);
    grid[0][0] = value;
    grid[1][1] = value;
    String rows = "array[[%s, null], [null, %1$s]]".formatted(sql);
    roundTrip(kind.type() + "[]", rows, grid.getClass(), grid);
    roundTrip(
        kind.type() + "_holder[]",
        "array[row(%s, array[%1$s, null], %1$s)::%s_holder]".formatted(sql, kind.type()),
        List.of(new Holder(value, asList(value, null), value)),
        row -> parts(row.get(0, Holder[].class)[0]),
        new Object[] {read, new Object[] {read, null}, read});
    if (kind.ordered()) {
      roundTrip(
          kind.type() + "_range[]",
          "array[%s_range(%s, %2$s, '[]'), %1$s_range(null, %2$s)]".formatted(kind.type(), sql),
          List.of(Range.closed(value, value), Range.open(null, value)),
          row -> row.getList(0, Range.class).stream().map(RandomValueTest::parts).toArray(),
          new Object[][] {{read, true, read, true}, {null, false, read, false}});
    }
  }

  // Arrays of the parts compare a byte[] by its contents.
  private static Object[] parts(Holder holder) {
    return new Object[] {holder.item(), holder.items().toArray(), holder.wrapped()};
  }

  private static Object[] parts(Range<?> range) {
    return new Object[] {
      range.lower(), range.lowerInclusive(), range.upper(), range.upperInclusive()
    };
  }
}
