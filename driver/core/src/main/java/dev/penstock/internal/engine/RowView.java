package dev.penstock.internal.engine;

import dev.penstock.api.Row;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.mapping.ResultColumn;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A copy of a row's bytes, decoded on demand. */
public final class RowView implements Row {
  private final Columns columns;
  private final byte[] values;
  private final int[] offsets;
  private final long number;
  private final String sql;

  public RowView(Columns columns, byte[] data, int at, long number, String sql) {
    this.columns = columns;
    this.number = number;
    this.sql = sql;
    offsets = new int[columns.count()];
    int end = at;
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] = end - at;
      end = Columns.nextValue(data, end);
    }
    values = Arrays.copyOfRange(data, at, end);
  }

  @Override
  public List<String> columns() {
    return IntStream.range(0, offsets.length).mapToObj(i -> columns.get(i).name()).toList();
  }

  @Override
  public <T> @Nullable T get(String column, Class<T> type) {
    return get(indexOf(column), type);
  }

  @Override
  public <T> @Nullable T get(int index, Class<T> type) {
    try {
      return column(index).read(values, offsets[index], type);
    } catch (ClassCastException e) {
      throw unreadable(e, sql);
    }
  }

  @Override
  public <T> @Nullable List<T> getList(String column, Class<T> elementType) {
    return getList(indexOf(column), elementType);
  }

  @Override
  public <T> @Nullable List<T> getList(int index, Class<T> elementType) {
    try {
      return column(index).readList(values, offsets[index], elementType);
    } catch (ClassCastException e) {
      throw unreadable(e, sql);
    }
  }

  private int indexOf(String column) {
    try {
      return columns.indexOf(column, 0, offsets.length);
    } catch (NoSuchElementException e) {
      throw unreadable(e, sql);
    }
  }

  private ResultColumn column(int index) {
    if (index < 0 || index >= offsets.length) {
      String message = "There is no column %s. They count from 0, and are %s.";
      throw Failures.uncertain(Failures.BAD_VALUE, message.formatted(index, columns()), sql, null);
    }
    return columns.get(index);
  }

  /** Never the values. */
  @Override
  public String toString() {
    return "row " + number + " " + columns();
  }

  /** The failure to read a value. The statement has run all the same. */
  public static PenstockException unreadable(RuntimeException unfit, String sql) {
    return Failures.uncertain(
        Failures.BAD_VALUE, String.valueOf(unfit.getMessage()), sql, unfit.getCause());
  }
}
