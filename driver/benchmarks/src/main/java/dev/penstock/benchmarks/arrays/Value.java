package dev.penstock.benchmarks.arrays;

import java.lang.reflect.Array;
import java.util.List;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.postgresql.core.Oid;

/**
 * An array that fills a table of its own, once in each row.
 *
 * @param array what Penstock reads it as: primitives, if no element is NULL
 */
record Value(String name, String type, int oid, Object array) {
  private static final int LONG = 100;

  /** The study's six, and then two more long ones. */
  static final List<Value> ALL =
      List.of(
          int4("int4-3", new int[] {1, 2, 3}),
          int4("int4-2x2", new Integer[][] {{1000, 2}, {null, -4000}}),
          new Value(
              "float4-4", "float4[]", Oid.FLOAT4_ARRAY, new float[] {3.141f, -523.23f, 1e5f, 0}),
          new Value("text-2", "text[]", Oid.TEXT_ARRAY, new String[] {"abba", "fa\"b"}),
          int4("int4-100-low", IntStream.range(1, 1 + LONG).toArray()),
          int4("int4-100-high", IntStream.range(10_000, 10_000 + LONG).toArray()),
          new Value(
              "int8-100", "int8[]", Oid.INT8_ARRAY, new SplittableRandom(1).longs(LONG).toArray()),
          new Value(
              "float8-100",
              "float8[]",
              Oid.FLOAT8_ARRAY,
              new SplittableRandom(1).doubles(LONG).toArray()));

  boolean isLong() {
    return Array.getLength(array) == LONG;
  }

  String table() {
    return name.replace('-', '_');
  }

  /** The value as SQL. */
  String literal() {
    return "'" + text(array) + "'::" + type;
  }

  /** What pgjdbc reads it as, which is never primitives. */
  Object[] boxed() {
    if (array instanceof Object[] objects) {
      return objects;
    }
    return IntStream.range(0, Array.getLength(array)).mapToObj(i -> Array.get(array, i)).toArray();
  }

  private static Value int4(String name, Object array) {
    return new Value(name, "int4[]", Oid.INT4_ARRAY, array);
  }

  private static String text(Object part) {
    if (!part.getClass().isArray()) {
      return '"' + part.toString().replace("\"", "\\\"") + '"';
    }
    var elements = new StringJoiner(",", "{", "}");
    for (int i = 0; i < Array.getLength(part); i++) {
      Object element = Array.get(part, i);
      elements.add(element == null ? "NULL" : text(element));
    }
    return elements.toString();
  }
}
