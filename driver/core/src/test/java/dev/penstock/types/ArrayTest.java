package dev.penstock.types;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Query;
import dev.penstock.api.Row;
import dev.penstock.type.BoundedArray;
import dev.penstock.type.Range;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ArrayTest extends Fixture {
  @Test
  void primitiveArraysOfAnyDimension() {
    roundTrip("bool[]", "'{t,f}'", boolean[].class, new boolean[] {true, false});
    roundTrip("int2[]", "'{-32768,1}'", short[].class, new short[] {Short.MIN_VALUE, 1});
    roundTrip("int4[]", "'{{1,2},{3,-4}}'", int[][].class, new int[][] {{1, 2}, {3, -4}});
    roundTrip("int8[]", "'{-9223372036854775808}'", long[].class, new long[] {Long.MIN_VALUE});
    roundTrip("float4[]", "'{0.1,NaN}'", float[].class, new float[] {0.1f, Float.NaN});
    roundTrip(
        "float8[]", "'{{{0.1},{-0}}}'", double[][][].class, new double[][][] {{{0.1}, {-0d}}});
    roundTrip(
        "int4[]", "'{{{{{{7}}}}}}'", int[][][][][][].class, new int[][][][][][] {{{{{{7}}}}}});
  }

  @Test
  void listsNestForMoreDimensionsExceptInJson() {
    List<List<String>> nested = List.of(List.of("a"), List.of("b"));
    roundTrip("text[]", "'{{a},{b}}'", List.class, nested);
    assertSends("jsonb[]", nested, "array['[\"a\"]', '[\"b\"]']");
  }

  @Test
  void theDefaultIsAnArrayOfTheElementsClass() {
    for (Row row : textAndBinary("select '{1,NULL}'::int[], '{{a},{b}}'::text[]")) {
      assertThat(row.get(0)).isInstanceOf(Integer[].class).isEqualTo(new Integer[] {1, null});
      assertThat(row.get(1))
          .isInstanceOf(String[][].class)
          .isEqualTo(new String[][] {{"a"}, {"b"}});
    }
  }

  @Test
  void elementsConvertAsScalarsDo() {
    assertReads("'{1,2}'::int4[]", long[].class, new long[] {1, 2});
    assertReads("'{1,2}'::int8[]", int[].class, new int[] {1, 2});
    assertReads("'{1,2}'::numeric[]", double[].class, new double[] {1, 2});
    assertReads("'{1,NULL}'::int4[]", String[].class, new String[] {"1", null});
    assertSends("int8[]", List.of(1, 2), "'{1,2}'");
    assertSends("int8[]", List.of(1, 1L << 40), "'{1,1099511627776}'");
    assertUnreadable("'{1,2147483648}'::int8[]", int[].class);
    assertUnreadable("'{0.1}'::float8[]", float[].class);
  }

  @Test
  void aSetRefusesToDropDuplicates() {
    roundTrip("int4[]", "'{1}'", Set.class, Set.of(1));
    assertUnreadable("'{1,1}'::int4[]", Set.class, "duplicates");
  }

  @Test
  void aNullElementIsNeitherAWordNorAZero() {
    roundTrip("text[]", "array[null, 'NULL']", String[].class, new String[] {null, "NULL"});
    roundTrip("int4[]", "'{NULL,NULL}'", List.class, asList(null, null));
    assertUnreadable("'{1,NULL}'::int4[]", int[].class, "NULL");
    assertReads("null::int4[]", int[].class, null);
  }

  @Test
  void anEmptyArrayHasAnyDimensionAndAnEmptyListAnyType() {
    roundTrip("int4[]", "'{}'", int[].class, new int[0]);
    roundTrip("int4[]", "'{}'", int[][].class, new int[0][]);
    for (String type : List.of("text[]", "uuid[]", "mood[]", "int4_holder[]", "box[]")) {
      roundTrip(type, "'{}'", List.class, List.of());
    }
  }

  @Test
  void dimensionsMustMatch() {
    assertUnreadable("'{{1},{2}}'::int4[]", int[].class, "dimension");
    assertUnreadable("'{1,2}'::int4[]", int[][].class, "dimension");
    assertUnreadable("'{1}'::int4[]", Integer.class);
    assertUnreadable("1", int[].class);
    assertUnsendable("int4[]", new int[][] {{1, 2}, {3}});
    assertUnsendable("int4[]", new int[][] {{1}, null});
    assertUnsendable("int4[]", List.of(List.of(1), 2));
    assertUnsendable("text[]", List.of(List.of("a"), List.of("b", "c")));
  }

  @Test
  void lowerBoundsAreKeptUnlessAClassWithoutThemIsAskedFor() {
    roundTrip(
        "int4[]", "'[0:0]={5}'", Object.class, new BoundedArray<>(new Integer[] {5}, List.of(0)));
    assertReads("'[0:1]={5,6}'::int[]", int[].class, new int[] {5, 6});
    assertReads("'[0:1]={5,6}'::int[]", String.class, "[0:1]={5,6}");
    roundTrip(
        "int4[]",
        "'[0:1]={5,6}'",
        BoundedArray.class,
        new BoundedArray<>(new Integer[] {5, 6}, List.of(0)));
    roundTrip(
        "mood[]",
        "'[-3:-2][1:1]={{sad},{NULL}}'",
        BoundedArray.class,
        new BoundedArray<>(new String[][] {{"sad"}, {null}}, List.of(-3, 1)));
    assertUnsendable("int4[]", new BoundedArray<>(new int[] {1}, List.of(0, 0)));
  }

  @Test
  void aRecordsComponentsSayWhatTheElementsAre() {
    record Shelf(List<Long> ids, List<List<Instant>> times, BoundedArray<long[]> slots) {}
    String sql =
        "select '{1}'::int[] ids, '{{epoch}}'::timestamptz[] times, '[0:0]={7}'::int[] slots";
    Shelf expected =
        new Shelf(
            List.of(1L),
            List.of(List.of(Instant.EPOCH)),
            new BoundedArray<>(new long[] {7}, List.of(0)));
    assertThat(List.of(one(Shelf.class, sql), one(Shelf.class, sql))).containsOnly(expected);
  }

  @Test
  void aListServesAnyWhateverItsElementsAre() {
    run(
        """
        create table things (id int8, key uuid, tags varchar[], mood mood);
        insert into things values (1, '00000000-0000-0000-0000-000000000001', '{a,b}', 'sad')
        """);
    UUID key = new UUID(0, 1);
    String count = "select count(*) from things where ";
    for (int execution = 0; execution < 2; execution++) {
      assertThat(one(int.class, count + "id = any($1)", List.of(1, 2))).isOne();
      assertThat(one(int.class, count + "id = any($1)", List.of())).isZero();
      assertThat(one(int.class, count + "id = any($1)", List.of("1"))).isOne();
      assertThat(one(int.class, count + "key = any($1)", List.of(key))).isOne();
      assertThat(one(int.class, count + "key = any($1)", List.of(key.toString()))).isOne();
      assertThat(one(int.class, count + "tags @> $1", List.of("b"))).isOne();
      assertThat(one(int.class, count + "mood = any($1)", List.of("sad", "glad"))).isOne();
    }
  }

  @Test
  void aDomainOverAnArrayMayBeAnElement() {
    run("create domain pair as int4[]");
    roundTrip("pair", "'{1,2}'", int[].class, new int[] {1, 2});
    assertReads("array['{1,2}'::pair, '{3}'::pair]", int[][].class, new int[][] {{1, 2}, {3}});
  }

  @Test
  void theCataloguesVectorsCanBeRead() {
    assertReads("'1 2'::int2vector", String.class, "1 2");
    assertReads("'1 2'::oidvector", String.class, "1 2");
  }

  @Test
  void changingAnArgumentAfterTheCallChangesNothing() {
    int[][] numbers = {{1}};
    byte[] bytes = {1};
    List<String> words = new ArrayList<>(List.of("a"));
    Map<String, String> pairs = new HashMap<>(Map.of("k", "v"));
    Query query =
        db.sql(
            """
            select concat_ws(' ', $1::int[], $2::bytea[], $3::text[], $4::hstore, $5::jsonb,
              $6::text_holder, $7::bytea_range, $8::int[])
            """,
            numbers,
            List.of(bytes),
            words,
            pairs,
            Map.of("w", words),
            new RandomValueTest.Holder("i", Collections.unmodifiableList(words), "w"),
            Range.closedOpen(bytes, null),
            new BoundedArray<>(numbers[0], List.of(0)));
    numbers[0][0] = 2;
    bytes[0] = 2;
    words.add("b");
    pairs.clear();

    assertThat(List.of(query.one(String.class).join(), query.one(String.class).join()))
        .containsOnly(
            """
            {{1}} {"\\\\x01"} {a} "k"=>"v" {"w": ["a"]} (i,{a},w) ["\\\\x01",) [0:0]={1}\
            """);
  }
}
