package dev.penstock.internal.adba;

import dev.penstock.internal.adba.lob.Blob;
import dev.penstock.internal.adba.lob.Clob;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.mapping.ResultColumn;
import dev.penstock.internal.mapping.TypedColumn;
import java.util.NoSuchElementException;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.SqlBlob;
import jdk.incubator.sql2.SqlClob;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/** A cursor over the columns of a row, which owns the row's bytes and decodes them on demand. */
final class RowCursor implements Result.RowColumn, Result.OutColumn, TypedColumn {
  private final Columns columns;
  private final byte[] values;
  private final Member<?, ?> source;
  private final long rowNumber;

  // The slice, and the current column, as indexes into the whole row from 0.
  private int from;
  private int to;
  private int current;

  // The last value found, from which reading forwards goes on.
  private int foundColumn;
  private int foundOffset;

  RowCursor(Columns columns, byte[] values, Member<?, ?> source, long rowNumber) {
    this.columns = columns;
    this.values = values;
    this.source = source;
    this.rowNumber = rowNumber;
    this.to = columns.count();
  }

  private ResultColumn column() {
    requireColumns();
    return columns.get(current);
  }

  private void requireColumns() {
    if (from == to) {
      throw new IllegalStateException("There are no columns.");
    }
  }

  private int offset() {
    if (current < foundColumn) {
      foundColumn = 0;
      foundOffset = 0;
    }
    for (; foundColumn < current; foundColumn++) {
      foundOffset = Columns.nextValue(values, foundOffset);
    }
    return foundOffset;
  }

  @Override
  public <T> @Nullable T get(Class<T> type) {
    ResultColumn column = column();
    if (type == column.javaType()) {
      return column.read(values, offset(), type);
    } else if (type == SqlBlob.class && column.isOid()) {
      Long oid = get(Long.class);
      return oid == null
          ? null
          : type.cast(new Blob(new SessionForLobs(source.session.root()), oid));
    } else if (type == SqlBlob.class && column.javaType() == byte[].class) {
      byte[] bytes = get(byte[].class);
      return bytes == null
          ? null
          : type.cast(new Blob(new SessionForLobs(source.session.root()), bytes));
    } else if (type == SqlClob.class && column.javaType() == String.class) {
      String text = get(String.class);
      return text == null
          ? null
          : type.cast(new Clob(new SessionForLobs(source.session.root()), text));
    }
    return AnnotatedColumns.isPresentOn(type)
        ? AnnotatedColumns.read(type, this)
        : column.read(values, offset(), type);
  }

  /** An array's default class depends on how many dimensions its value has. */
  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // ADBA's signature
  public <T> @Nullable T get() {
    return (T) column().read(values, offset(), Object.class);
  }

  @Override
  public String identifier() {
    return column().name();
  }

  @Override
  public int index() {
    return from == to ? 0 : current - from + 1;
  }

  @Override
  public int absoluteIndex() {
    return from == to ? 0 : current + 1;
  }

  @Override
  public String typeName() {
    return column().typeName();
  }

  @Override
  public SqlType sqlType() {
    return column().sqlType();
  }

  @Override
  @SuppressWarnings("unchecked") // ADBA leaves the choice of T to the caller
  public <T> Class<T> javaType() {
    return (Class<T>) column().javaType();
  }

  @Override
  public long length() {
    ResultColumn column = column();
    if (column.javaType() == byte[].class) {
      byte[] bytes = get(byte[].class);
      return bytes == null ? 0 : bytes.length;
    } else if (column.javaType() == String.class) {
      String text = get(String.class);
      return text == null ? 0 : text.codePointCount(0, text.length());
    }
    throw new UnsupportedOperationException(
        "Column \"" + column.name() + "\" has no length: only text and bytea do.");
  }

  @Override
  public int numberOfValuesRemaining() {
    return from == to ? 0 : to - current - 1;
  }

  @Override
  public Result.Column at(String id) {
    requireColumns();
    current = columns.indexOf(id, from, to);
    return this;
  }

  @Override
  public Result.Column at(int index) {
    requireColumns();
    int count = to - from;
    if (index == 0 || index > count || index < -count) {
      throw new NoSuchElementException(
          "There is no column %s. They count from 1 to %s, or back from -1."
              .formatted(index, count));
    }
    current = index > 0 ? from + index - 1 : to + index;
    return this;
  }

  @Override
  public Result.Column slice(int count) {
    requireColumns();
    if (count > to - current || count < from - current) {
      throw new NoSuchElementException(
          "A slice of %s does not fit at column %s of %s.".formatted(count, index(), to - from));
    }
    return copy(Math.min(current, current + count), Math.max(current, current + count));
  }

  @Override
  public Result.Column clone() {
    RowCursor copy = copy(from, to);
    copy.current = current;
    return copy;
  }

  private RowCursor copy(int sliceFrom, int sliceTo) {
    RowCursor copy = new RowCursor(columns, values, source, rowNumber);
    copy.from = sliceFrom;
    copy.to = sliceTo;
    copy.current = sliceFrom;
    return copy;
  }

  @Override
  public long rowNumber() {
    return rowNumber;
  }

  @Override
  public void cancel() {
    if (!(source instanceof RowReceiver<?, ?> receiver)) {
      throw new IllegalStateException("Out values cannot be cancelled.");
    }
    receiver.stopAfter(rowNumber);
  }

  /** Never the values. */
  @Override
  public String toString() {
    return "row " + rowNumber + ", at column " + index() + " of " + (to - from);
  }
}
