package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.ProtocolViolation;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The columns of a result, shared by all its rows. Indexes count from 0. */
public final class Columns {
  /** The shape of a statement that returns no rows. */
  public static final Columns NONE = new Columns(new ResultColumn[0]);

  private static final int AMBIGUOUS = -1;

  /** A mapper, and the class that it makes. */
  record Mapping(Class<?> type, RowMapper<?> mapper) {}

  /** How the last result was mapped. Threads may race for it, as a Mapping is immutable. */
  @Nullable Mapping lastMapping;

  private final ResultColumn[] columns;
  private final byte[] formats;
  private final Map<String, Integer> byName = new HashMap<>();
  private final Map<String, Integer> byFoldedName = new HashMap<>();

  /** It keeps the array. */
  public Columns(ResultColumn[] columns) {
    this.columns = columns;
    this.formats = new byte[2 * columns.length];
    for (int i = 0; i < columns.length; i++) {
      formats[2 * i + 1] = (byte) (columns[i].binary ? 1 : 0);
      byName.merge(columns[i].name(), i, (first, second) -> AMBIGUOUS);
      byFoldedName.merge(fold(columns[i].name()), i, (first, second) -> AMBIGUOUS);
    }
  }

  /** Reads a RowDescription. Only the built-in types are known, under the default settings. */
  public static Columns read(MessageReader in) {
    ResultColumn[] columns = new ResultColumn[in.uint16()];
    for (int i = 0; i < columns.length; i++) {
      String name = in.cstring();
      in.skip(6); // the table and the column in it
      PgType type = TypeSettings.DEFAULT.builtIn.get(in.int32());
      in.skip(2); // the type's width
      columns[i] = new ResultColumn(name, type, in.int32(), in.uint16() == 1);
    }
    return new Columns(columns);
  }

  /** The same columns as they arrive when a Bind asks for their {@link #formats}. */
  public Columns inBestFormats() {
    return map(ResultColumn::inBestFormat);
  }

  /** The changed columns, or these if none has changed. */
  public Columns map(UnaryOperator<ResultColumn> change) {
    ResultColumn[] changed = new ResultColumn[columns.length];
    Arrays.setAll(changed, i -> change.apply(columns[i]));
    return Arrays.equals(changed, columns) ? this : new Columns(changed);
  }

  /** False if a column's type is unknown, so that there is nothing but its text. */
  public boolean isResolved() {
    for (ResultColumn column : columns) {
      if (!column.type.isKnown) {
        return false;
      }
    }
    return true;
  }

  /** False only for {@link #NONE}: {@code select from t} has rows, though no columns. */
  @SuppressWarnings("ReferenceEquality")
  public boolean hasRows() {
    return this != NONE;
  }

  /** The format codes for a Bind. Callers must not change them. */
  public byte[] formats() {
    return formats;
  }

  /** Checks the framing of a DataRow, and returns where its values start in the reader's array. */
  public int checkRow(MessageReader in) {
    if (in.uint16() != columns.length) {
      throw new ProtocolViolation("a row that does not match its description");
    }
    int start = in.position();
    for (int i = 0; i < columns.length; i++) {
      int length = in.int32();
      in.skip(length == -1 ? 0 : length);
    }
    return start;
  }

  /** Where in a row the value after the one at this offset starts. */
  public static int nextValue(byte[] row, int offset) {
    return offset + 4 + Math.max(0, Bytes.int32(row, offset));
  }

  public int count() {
    return columns.length;
  }

  public List<String> names() {
    return Arrays.stream(columns).map(ResultColumn::name).toList();
  }

  public int[] oids() {
    return Arrays.stream(columns).mapToInt(column -> column.type.oid).toArray();
  }

  public ResultColumn get(int index) {
    return columns[index];
  }

  /** Finds a label exactly, or else ignoring case, among the columns from one index to another. */
  public int indexOf(String name, int from, int to) {
    if (to - from < columns.length) {
      return from + new Columns(Arrays.copyOfRange(columns, from, to)).indexOf(name, 0, to - from);
    }
    Integer index = byName.get(name);
    if (index == null) {
      index = byFoldedName.get(fold(name));
    }
    if (index == null || index == AMBIGUOUS) {
      throw new NoSuchElementException(
          (index == null ? "No column" : "More than one column")
              + (" is named \"" + name + "\". The columns are " + names() + "."));
    }
    return index;
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
