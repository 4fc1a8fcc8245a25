package dev.penstock.internal.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.penstock.internal.codec.BuiltInTypes;
import dev.penstock.internal.codec.CompositeCodec;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.wire.WireBuffer;
import dev.penstock.type.BoundedArray;
import dev.penstock.type.Range;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import jdk.incubator.sql2.AdbaType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Damaged values give a ClassCastException or some value, and never anything worse. */
@Timeout(30)
class MalformedValueTest {
  private static final BuiltInTypes TYPES = TypeSettings.DEFAULT.builtIn;
  private static final byte[] TROUBLE = "{}[]()\",\\:=\0\1\177".getBytes(UTF_8);

  record Inner(int id, List<String> tags, Range<LocalDate> days) {}

  private static PgType composite() {
    List<PgType> parts = Stream.of("int4", "text[]", "daterange").map(TYPES::find).toList();
    CompositeCodec codec = new CompositeCodec(1, List.of("id", "tags", "days"), parts);
    return new PgType(
            new PgType.Id(90_000, "public", "inner"),
            codec,
            String.class,
            null,
            TypeSettings.DEFAULT)
        .array(new PgType.Id(90_001, "public", "_inner"), ',');
  }

  @Test
  void randomDamageIsSurvived() {
    Random random = new Random(1);
    Inner inner = new Inner(1, List.of("a b", "\""), Range.closedOpen(LocalDate.EPOCH, null));
    damage(composite(), List.of(inner, inner), Inner[].class, random);
    damage(TYPES.find("int4[]"), new int[][] {{1, 2}, {3, 4}}, int[][].class, random);
    damage(
        TYPES.find("bool[]"),
        new BoundedArray<>(new boolean[2], List.of(-1)),
        BoundedArray.class,
        random);
    damage(TYPES.find("jsonb[]"), Arrays.asList("{}", null), String[].class, random);
    damage(
        TYPES.find("int8multirange"), List.of(Range.open(1, 2), Range.empty()), List.class, random);
  }

  private static void damage(PgType type, Object value, Class<?> asked, Random random) {
    for (boolean binary : new boolean[] {false, true}) {
      WireBuffer out = new WireBuffer();
      type.write(ArgumentValues.of(type, value), binary, out);
      ResultColumn column = new ResultColumn("c", type, -1, binary);
      assertThat((Object) column.read(out.toByteArray(), 0, asked)).isNotNull();
      for (int round = 0; round < 3000; round++) {
        byte[] row = out.toByteArray();
        for (int hits = 1 + random.nextInt(3); hits > 0; hits--) {
          row[4 + random.nextInt(row.length - 4)] =
              random.nextBoolean()
                  ? TROUBLE[random.nextInt(TROUBLE.length)]
                  : (byte) random.nextInt();
        }
        if (round % 4 == 0) {
          ByteBuffer.wrap(row).putInt(random.nextInt(row.length - 4));
        }
        for (Class<?> each : List.of(asked, String.class)) {
          Throwable thrown = catchThrowable(() -> column.read(row, 0, each));
          if (thrown != null) {
            assertThat(thrown).hasMessageStartingWith("Cannot read column \"c\"");
          }
        }
      }
    }
  }

  @Test
  void absurdSizesAllocateNothing() {
    WireBuffer huge = new WireBuffer().int32(28).int32(2).int32(0).int32(Oids.INT4);
    huge.int32(1 << 30).int32(1).int32(1 << 30).int32(1);
    WireBuffer deep = new WireBuffer().int32(100_000).utf8("{".repeat(100_000));
    for (WireBuffer row : List.of(huge, deep)) {
      ResultColumn column = new ResultColumn("c", TYPES.find("int4[]"), -1, row == huge);
      assertThatThrownBy(() -> column.read(row.toByteArray(), 0, Object.class))
          .isInstanceOf(ClassCastException.class)
          .hasMessageContaining("malformed");
    }
  }

  @Test
  void argumentOfTheWrongShapeIsNeverSentAsNulls() {
    class Bean {
      public int getId() {
        return 1;
      }
    }
    Parameters beans = new Parameters().set(0, List.of(new Bean()), null);
    assertThatThrownBy(() -> new Parameters().set(0, Double.NaN, AdbaType.INTEGER))
        .isInstanceOfSatisfying(
            ConversionException.class,
            failure -> {
              assertThat(failure.problem()).isEqualTo("the value is NaN or infinite");
              assertThat(failure.advice()).isEqualTo("Use a Double or a Float");
              assertThat(failure.getStackTrace()).isNotEmpty();
            });
    assertThatThrownBy(() -> beans.boundTo(new PgType[] {composite()}))
        .hasMessageContaining("Pass a record");
    assertThatThrownBy(() -> new Parameters().set(0, new int[2][], null))
        .hasMessageContaining("ragged");
  }

  @Test
  void argumentThatContainsItselfIsRefused() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);
    cycle.add(cycle);
    Parameters parameters = new Parameters().set(0, cycle, null);
    for (String type : List.of("text[]", "jsonb")) {
      assertThatThrownBy(() -> parameters.boundTo(new PgType[] {TYPES.find(type)}))
          .isInstanceOf(ClassCastException.class)
          .hasMessageContaining("$1");
    }
  }
}
