package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.ArrayCodec;
import dev.penstock.internal.codec.ArrayValue;
import dev.penstock.internal.codec.MultirangeCodec;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.Primitive;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.string.BitsCodec;
import dev.penstock.internal.codec.string.JsonTextCodec;
import dev.penstock.internal.codec.vector.VectorCodec;
import dev.penstock.type.BoundedArray;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes Java arrays and collections, nested to any depth, as arrays of a given type. */
final class ArrayArguments {
  private ArrayArguments() {}

  /** Whether a value is a Collection or a Java array. A byte[] counts as one bytea instead. */
  static boolean isSequence(Object value) {
    return value instanceof Collection<?>
        || (value.getClass().isArray() && !(value instanceof byte[]));
  }

  /** A sequence as a Java array, which may be the sequence itself. */
  static Object asArray(Object sequence) {
    return sequence instanceof Collection<?> collection ? collection.toArray() : sequence;
  }

  static ArrayValue flatten(ArrayCodec codec, Object argument) {
    Object outermost = argument instanceof BoundedArray<?> bounded ? bounded.elements() : argument;
    if (!isSequence(outermost)) {
      throw new ConversionException(
          "the SQL expects an array", "Pass a Java array or a Collection");
    }
    int[] lengths = new int[ArrayValue.MAX_DIMENSIONS];
    int dimensions = 0;
    List<Object> rows = List.of(asArray(outermost));
    while (true) {
      if (dimensions == lengths.length) {
        throw new ConversionException(
            "it is nested deeper than the "
                + lengths.length
                + " dimensions that an SQL array can have");
      }
      lengths[dimensions++] = commonLength(rows);
      List<Object> inner = innerRows(rows, codec.element);
      if (inner.isEmpty()) {
        break;
      }
      rows = inner;
    }
    int rowLength = lengths[dimensions - 1];
    if (rowLength == 0) {
      return ArrayValue.EMPTY;
    }
    lengths = Arrays.copyOf(lengths, dimensions);
    return new ArrayValue(
        lengths,
        argument instanceof BoundedArray<?> bounded
            ? checkedBounds(bounded.lowerBounds(), lengths)
            : ArrayValue.defaultBounds(dimensions),
        elements(codec, rows, rowLength));
  }

  private static int commonLength(List<Object> rows) {
    int length = Array.getLength(rows.get(0));
    for (Object row : rows) {
      if (Array.getLength(row) != length) {
        throw ragged();
      }
    }
    return length;
  }

  /** The rows of the next dimension, or none if these rows hold the elements. */
  private static List<Object> innerRows(List<Object> rows, PgType element) {
    List<Object> inner = new ArrayList<>();
    boolean sawElement = false;
    for (Object row : rows) {
      if (!(row instanceof Object[] items)) {
        sawElement = true;
        continue;
      }
      for (Object item : items) {
        if (item != null && isRow(item, element)) {
          inner.add(asArray(ArgumentSnapshot.open(item)));
        } else if (item == null && holdsRows(items.getClass(), element)) {
          throw ragged();
        } else {
          sawElement = true;
        }
      }
    }
    if (sawElement && !inner.isEmpty()) {
      throw ragged();
    }
    return inner;
  }

  /** Whether an array's class says that it holds rows, as int[][] does even if they are null. */
  private static boolean holdsRows(Class<?> array, PgType element) {
    Class<?> inner = array.componentType().componentType();
    return inner != null && isRow(Array.newInstance(inner, 0), element);
  }

  /**
   * Whether an item is an inner dimension. For json, bit, vector and multirange it may be one
   * element.
   */
  private static boolean isRow(Object item, PgType element) {
    Object value = ArgumentSnapshot.peek(item);
    if (!isSequence(value) || UserCodecs.canFormat(element, item)) {
      return false;
    } else if (element.codec instanceof JsonTextCodec) {
      return value instanceof Object[];
    } else if (element.codec instanceof BitsCodec) {
      return !(value instanceof boolean[]);
    } else if (element.codec instanceof VectorCodec<?>) {
      return asArray(value) instanceof Object[] parts
          && !Stream.of(parts).allMatch(Number.class::isInstance);
    } else if (element.codec instanceof MultirangeCodec) {
      return asArray(value) instanceof Object[] parts
          && Stream.of(parts)
              .anyMatch(part -> part == null || isSequence(ArgumentSnapshot.peek(part)));
    }
    return !(element.codec instanceof ArrayCodec);
  }

  private static Object elements(ArrayCodec codec, List<Object> rows, int rowLength) {
    Primitive primitive = codec.primitive;
    int count = Math.multiplyExact(rows.size(), rowLength);
    if (primitive != null && rows.stream().allMatch(primitive.arrayClass::isInstance)) {
      if (rows.size() == 1) {
        return rows.get(0);
      }
      Object flat = primitive.newArray(count);
      for (int i = 0; i < rows.size(); i++) {
        System.arraycopy(rows.get(i), 0, flat, i * rowLength, rowLength);
      }
      return flat;
    }
    @Nullable Object[] flat = new Object[count];
    for (int i = 0; i < count; i++) {
      flat[i] =
          ArgumentValues.of(codec.element, ArrayValue.get(rows.get(i / rowLength), i % rowLength));
    }
    return flat;
  }

  private static int[] checkedBounds(List<Integer> bounds, int[] lengths) {
    if (bounds.size() != lengths.length) {
      throw new ConversionException(
          "the BoundedArray has %s dimensions but %s lower bounds"
              .formatted(lengths.length, bounds.size()),
          "Give one for each dimension");
    }
    for (int i = 0; i < lengths.length; i++) {
      if (bounds.get(i) > Integer.MAX_VALUE - lengths[i]) {
        throw new ConversionException(
            "a lower bound is so large that the last subscript would not fit in an int");
      }
    }
    return bounds.stream().mapToInt(Integer::intValue).toArray();
  }

  private static ConversionException ragged() {
    return new ConversionException(
        "the array is ragged",
        "Make the inner arrays or Lists equally long, and none of them null");
  }
}
