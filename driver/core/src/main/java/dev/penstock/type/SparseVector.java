package dev.penstock.type;

import java.util.Arrays;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A value of pgvector's {@code sparsevec}: a number of dimensions, and the elements that are not
 * zero. Indexes count from 0, as in a {@code float[]}, though the server's text counts from 1.
 * Immutable.
 */
public final class SparseVector {
  private final int dimensions;
  private final int[] indexes;
  private final float[] values;

  private SparseVector(int dimensions, int[] indexes, float[] values) {
    this.dimensions = dimensions;
    this.indexes = indexes;
    this.values = values;
  }

  /**
   * A vector with a value at each index, in any order. Zeros are left out.
   *
   * @throws IllegalArgumentException if the arrays differ in length, or an index is repeated or
   *     lies outside the dimensions
   */
  public static SparseVector of(int dimensions, int[] indexes, float[] values) {
    if (dimensions < 0 || indexes.length != values.length) {
      throw new IllegalArgumentException(
          "A sparse vector needs a value for each index, and dimensions that are not negative.");
    }
    // An index in the high half and its position in the low half sort without boxing.
    long[] order = new long[indexes.length];
    Arrays.setAll(order, i -> (long) indexes[i] << 32 | i);
    Arrays.sort(order);
    int[] sorted = new int[order.length];
    float[] kept = new float[order.length];
    int count = 0;
    int last = -1;
    for (long each : order) {
      int index = indexes[(int) each];
      if (index <= last || index >= dimensions) {
        throw new IllegalArgumentException(
            "A sparse vector's indexes must differ, and lie from 0 to " + (dimensions - 1) + ".");
      }
      last = index;
      if (values[(int) each] != 0) {
        sorted[count] = index;
        kept[count++] = values[(int) each];
      }
    }
    return new SparseVector(dimensions, Arrays.copyOf(sorted, count), Arrays.copyOf(kept, count));
  }

  /** The vector with the same elements as a dense one. */
  public static SparseVector of(float[] dense) {
    return of(dense.length, IntStream.range(0, dense.length).toArray(), dense);
  }

  /** How many elements it has, zeros included. */
  public int dimensions() {
    return dimensions;
  }

  /** The indexes of the elements that are not zero, in ascending order. */
  public int[] indexes() {
    return indexes.clone();
  }

  /** The value at each of the {@link #indexes}. */
  public float[] values() {
    return values.clone();
  }

  /** All its elements, zeros included. */
  public float[] toArray() {
    float[] dense = new float[dimensions];
    for (int i = 0; i < indexes.length; i++) {
      dense[indexes[i]] = values[i];
    }
    return dense;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SparseVector that
        && dimensions == that.dimensions
        && Arrays.equals(indexes, that.indexes)
        && Arrays.equals(values, that.values);
  }

  @Override
  public int hashCode() {
    return 31 * (31 * dimensions + Arrays.hashCode(indexes)) + Arrays.hashCode(values);
  }

  /** The server's literal, such as <code>{1:0.5,3:2.0}/5</code>. */
  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(",", "{", "}/" + dimensions);
    for (int i = 0; i < indexes.length; i++) {
      text.add((indexes[i] + 1) + ":" + values[i]);
    }
    return text.toString();
  }
}
