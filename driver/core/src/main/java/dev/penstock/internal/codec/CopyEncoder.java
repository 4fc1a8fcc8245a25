package dev.penstock.internal.codec;

import dev.penstock.internal.wire.WireBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes records or Object[]s as the data of a COPY FROM STDIN. For one thread. */
public final class CopyEncoder {
  private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0};

  private final Class<?> rowType;
  private final @Nullable Struct struct;

  /** For a record, the component of each column. */
  private final int[] components;

  private final List<String> names;
  private final PgType[] types;
  private final boolean binary;

  private CopyEncoder(Class<?> rowType, Columns table, List<String> named, boolean csv) {
    this.rowType = rowType;
    struct = rowType == Object[].class ? null : Struct.of(rowType);
    int[] columns;
    if (!named.isEmpty()) {
      columns = named.stream().mapToInt(name -> table.indexOf(name, 0, table.count())).toArray();
    } else if (struct != null) {
      columns = struct.placesIn(table.names(), "column", "the table has");
    } else {
      columns = IntStream.range(0, table.count()).toArray();
    }
    names = Arrays.stream(columns).mapToObj(i -> table.get(i).name()).toList();
    types = Arrays.stream(columns).mapToObj(i -> table.get(i).type).toArray(PgType[]::new);
    components = struct == null ? new int[0] : componentsFor(struct, names);
    binary = !csv && IntStream.range(0, types.length).allMatch(this::canBeBinary);
  }

  private boolean canBeBinary(int column) {
    return types[column].codec.hasBinary()
        && (struct == null
            || !PlainText.needsServer(
                types[column], struct.members.get(components[column]).type()));
  }

  /**
   * An encoder for some columns of a table. If none are named, they are those that a record's
   * components name, or all.
   *
   * @param rowType a record class, or Object[].class
   * @param table the resolved columns of the whole table
   * @throws ClassCastException if the names do not match
   */
  public static CopyEncoder of(Class<?> rowType, Columns table, List<String> columns, boolean csv) {
    if (!rowType.isRecord() && rowType != Object[].class) {
      throw new ClassCastException(
          "COPY takes records or Object[]s, but " + rowType.getSimpleName() + " is neither.");
    }
    try {
      return new CopyEncoder(rowType, table, columns, csv);
    } catch (NoSuchElementException e) {
      throw new ClassCastException(e.getMessage());
    } catch (Mismatch e) {
      throw e.toException(e.getMessage() + ".");
    }
  }

  private static int[] componentsFor(Struct struct, List<String> names) {
    int[] components = new int[names.size()];
    Arrays.fill(components, -1);
    for (int i = 0; i < struct.members.size(); i++) {
      for (int column : struct.matches(i, names)) {
        components[column] = i;
      }
    }
    for (int i = 0; i < components.length; i++) {
      if (components[i] < 0) {
        throw new Mismatch(
            struct.type.getSimpleName() + " has no component for the column " + names.get(i));
      }
    }
    return components;
  }

  /** The columns that the COPY must name, in order and without quotes. */
  public List<String> columns() {
    return names;
  }

  /** Whether the format is binary. If not, it is CSV with the default options. */
  public boolean isBinary() {
    return binary;
  }

  public void begin(WireBuffer out) {
    if (binary) {
      out.bytes(SIGNATURE).int32(0).int32(0); // no flags and no extension
    }
  }

  /**
   * Writes a row. After a failure the buffer may end with a part of it.
   *
   * @throws ClassCastException if a value cannot become its column's type exactly
   */
  public void write(@Nullable Object row, long rowNumber, WireBuffer out) {
    if (row == null || !rowType.isInstance(row)) {
      throw new ClassCastException(
          "Cannot copy row %s: it is %s, not %s."
              .formatted(
                  rowNumber,
                  row == null ? "null" : row.getClass().getSimpleName(),
                  rowType.getSimpleName()));
    } else if (row instanceof Object[] values && values.length != types.length) {
      throw new ClassCastException(
          "Cannot copy row %s: it has %s values for the columns %s."
              .formatted(rowNumber, values.length, String.join(", ", names)));
    }
    if (binary) {
      out.int16(types.length);
    }
    for (int i = 0; i < types.length; i++) {
      Object value = struct == null ? ((Object[]) row)[i] : struct.get(row, components[i]);
      try {
        write(i, types[i].accept(value), out);
      } catch (Mismatch e) {
        throw e.toException(
            "Cannot copy row %s, column \"%s\" (%s), from %s: %s."
                .formatted(
                    rowNumber,
                    names.get(i),
                    types[i],
                    value == null ? "null" : value.getClass().getTypeName(),
                    e.getMessage()));
      }
    }
    if (!binary) {
      out.int8('\n');
    }
  }

  private void write(int column, @Nullable Object value, WireBuffer out) {
    if (binary) {
      types[column].write(value, true, out);
      return;
    }
    if (column > 0) {
      out.int8(',');
    }
    if (value != null) {
      // The server reads Java's spelling of a float exactly, and its own is slow to make.
      String text =
          value instanceof Double || value instanceof Float
              ? value.toString()
              : types[column].format(value);
      out.utf8(needsQuotes(text) ? '"' + text.replace("\"", "\"\"") + '"' : text);
    }
  }

  /** Without quotes, nothing at all is NULL, and a backslash and a dot can end the data. */
  private static boolean needsQuotes(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == ',' || c == '"' || c == '\n' || c == '\r') {
        return true;
      }
    }
    return text.isEmpty() || text.equals("\\.");
  }

  public void end(WireBuffer out) {
    if (binary) {
      out.int16(-1);
    }
  }
}
