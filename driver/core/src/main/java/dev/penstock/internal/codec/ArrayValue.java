package dev.penstock.internal.codec;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An array as the server keeps it: a length and a lower bound a dimension, and flat elements. */
public final class ArrayValue {
  public static final int MAX_DIMENSIONS = 6;

  /** An empty array has no dimensions. */
  public static final ArrayValue EMPTY = new ArrayValue(new int[0], new int[0], new Object[0]);

  public final int[] lengths;
  public final int[] lowerBounds;

  /** An Object[] of the element type's values, or the array of a {@link Primitive}. */
  public final Object elements;

  public ArrayValue(int[] lengths, int[] lowerBounds, Object elements) {
    this.lengths = lengths;
    this.lowerBounds = lowerBounds;
    this.elements = elements;
  }

  /** An array of one dimension. */
  public static ArrayValue of(List<Object> elements) {
    return elements.isEmpty()
        ? EMPTY
        : new ArrayValue(new int[] {elements.size()}, defaultBounds(1), elements.toArray());
  }

  public static int[] defaultBounds(int dimensions) {
    int[] bounds = new int[dimensions];
    Arrays.fill(bounds, 1);
    return bounds;
  }

  /** An element of any Java array. Reflection does this too, but many times more slowly. */
  public static @Nullable Object get(Object array, int index) {
    if (array instanceof Object[] objects) {
      return objects[index];
    } else if (array instanceof int[] ints) {
      return ints[index];
    } else if (array instanceof long[] longs) {
      return longs[index];
    } else if (array instanceof double[] doubles) {
      return doubles[index];
    } else if (array instanceof float[] floats) {
      return floats[index];
    }
    return Array.get(array, index);
  }

  int count() {
    return Array.getLength(elements);
  }

  /** How many elements lie in one step of a dimension. */
  public int stride(int dimension) {
    int stride = 1;
    for (int i = dimension + 1; i < lengths.length; i++) {
      stride *= lengths[i];
    }
    return stride;
  }

  /** Whether a dimension starts at another subscript than 1, which a Java array cannot tell. */
  public boolean hasOwnBounds() {
    for (int bound : lowerBounds) {
      if (bound != 1) {
        return true;
      }
    }
    return false;
  }
}
