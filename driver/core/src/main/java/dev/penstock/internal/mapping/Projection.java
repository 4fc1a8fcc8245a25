package dev.penstock.internal.mapping;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Picks some columns of a result, in a given order. */
public final class Projection {
  private final Columns all;
  private final int[] indexes;
  private final Columns picked;

  /**
   * No names means every column.
   *
   * @throws java.util.NoSuchElementException if a name is unknown or ambiguous
   */
  public Projection(Columns all, List<String> names) {
    this.all = all;
    indexes =
        names.isEmpty()
            ? IntStream.range(0, all.count()).toArray()
            : names.stream().mapToInt(name -> all.indexOf(name, 0, all.count())).toArray();
    picked = new Columns(Arrays.stream(indexes).mapToObj(all::get).toArray(ResultColumn[]::new));
  }

  public Columns columns() {
    return picked;
  }

  public byte[] apply(byte[] row) {
    int[] starts = new int[all.count() + 1];
    for (int i = 0; i < all.count(); i++) {
      starts[i + 1] = Columns.nextValue(row, starts[i]);
    }
    ByteArrayOutputStream values = new ByteArrayOutputStream();
    for (int index : indexes) {
      values.write(row, starts[index], starts[index + 1] - starts[index]);
    }
    return values.toByteArray();
  }
}
