package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.ArrayCodec;
import dev.penstock.internal.codec.CanonicalText;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.string.TextCodec;
import dev.penstock.internal.mapping.reflect.JavaTypes;
import dev.penstock.internal.mapping.reflect.MappedClass;
import dev.penstock.internal.mapping.reflect.Wrapper;
import dev.penstock.internal.wire.WireBuffer;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes records or Object[]s as the data of a COPY FROM STDIN. For one thread. */
public final class CopyEncoder {
  private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0};

  private final Class<?> rowType;
  private final @Nullable MappedClass mapped;

  /** For a record, the component of each column. */
  private final int[] components;

  private final List<String> names;
  private final PgType[] types;
  private final boolean binary;

  private CopyEncoder(Class<?> rowType, Columns table, List<String> named, boolean csv) {
    this.rowType = rowType;
    mapped = rowType == Object[].class ? null : MappedClass.of(rowType);
    int[] columns;
    if (!named.isEmpty()) {
      columns = named.stream().mapToInt(name -> table.indexOf(name, 0, table.count())).toArray();
    } else if (mapped != null) {
      columns = mapped.indexesIn(table.names(), "column", "the table has");
    } else {
      columns = IntStream.range(0, table.count()).toArray();
    }
    names = Arrays.stream(columns).mapToObj(i -> table.get(i).name()).toList();
    types = Arrays.stream(columns).mapToObj(i -> table.get(i).type).toArray(PgType[]::new);
    components = mapped == null ? new int[0] : componentsFor(mapped, names);
    binary = !csv && IntStream.range(0, types.length).allMatch(this::canBeBinary);
  }

  private boolean canBeBinary(int column) {
    return types[column].codec.hasBinary()
        && (mapped == null
            || !needsServer(types[column], mapped.members.get(components[column]).type()));
  }

  /**
   * An encoder for some columns of a table. If none are named, they are those that a record's
   * components name, or all.
   *
   * @param rowType a record class, or Object[].class
   * @param table the resolved columns of the whole table
   * @throws ConversionException if the names do not match
   */
  public static CopyEncoder of(Class<?> rowType, Columns table, List<String> columns, boolean csv) {
    try {
      return new CopyEncoder(rowType, table, columns, csv);
    } catch (NoSuchElementException e) {
      throw new ConversionException(
              "the table has "
                  + String.join(", ", table.names())
                  + ", but the target names "
                  + String.join(", ", columns),
              "Name each column as the table does")
          .about("Cannot copy " + rowType.getSimpleName());
    } catch (ConversionException e) {
      throw e.about("Cannot copy " + rowType.getSimpleName());
    }
  }

  private static int[] componentsFor(MappedClass mapped, List<String> names) {
    int[] components = new int[names.size()];
    Arrays.fill(components, -1);
    for (int i = 0; i < mapped.members.size(); i++) {
      for (int column : mapped.matches(i, names)) {
        components[column] = i;
      }
    }
    for (int i = 0; i < components.length; i++) {
      if (components[i] < 0) {
        throw new ConversionException(
            mapped.type.getSimpleName() + " has no component for the column " + names.get(i));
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
   * @throws ConversionException if a value cannot become its column's type exactly
   */
  public void write(@Nullable Object row, long rowNumber, WireBuffer out) {
    if (row == null || !rowType.isInstance(row)) {
      throw new ConversionException(
              "it is %s, not %s"
                  .formatted(
                      row == null ? "null" : row.getClass().getSimpleName(),
                      rowType.getSimpleName()))
          .about("Cannot copy row " + rowNumber);
    } else if (row instanceof Object[] values && values.length != types.length) {
      throw new ConversionException(
              "it has %s values for the columns %s"
                  .formatted(values.length, String.join(", ", names)),
              "Give a value for each, or name the columns in the CopyTarget")
          .about("Cannot copy row " + rowNumber);
    }
    if (binary) {
      out.int16(types.length);
    }
    for (int i = 0; i < types.length; i++) {
      Object value = mapped == null ? ((Object[]) row)[i] : mapped.get(row, components[i]);
      try {
        write(i, ArgumentValues.of(types[i], value), out);
      } catch (ConversionException e) {
        throw e.orAdvise("Convert it to the Java class for that type first")
            .about(
                "Cannot copy row %s, column \"%s\" (%s), from %s"
                    .formatted(
                        rowNumber,
                        names.get(i),
                        types[i],
                        value == null ? "null" : value.getClass().getTypeName()));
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

  /** Whether a Java type's values, or its elements, are sent as text that only the server reads. */
  private static boolean needsServer(PgType type, Type javaType) {
    Class<?> raw = JavaTypes.raw(javaType);
    if (type.codec instanceof TextCodec) {
      return false;
    } else if (UserCodecs.serves(type, raw)) {
      return true;
    } else if (raw == Optional.class) {
      return needsServer(type, JavaTypes.withoutOptional(javaType));
    } else if (type.codec instanceof ArrayCodec array && ArrayReader.isSequence(raw)) {
      return needsServer(array.element, JavaTypes.item(javaType));
    }
    Wrapper wrapper = Wrappers.find(type, raw);
    if (wrapper != null) {
      return needsServer(type, wrapper.valueType(javaType));
    }
    return CharSequence.class.isAssignableFrom(raw) && !CanonicalText.exists(type);
  }
}
