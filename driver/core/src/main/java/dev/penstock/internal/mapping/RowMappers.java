package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.CompositeCodec;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.string.HstoreCodec;
import dev.penstock.internal.codec.string.JsonTextCodec;
import dev.penstock.internal.mapping.reflect.MappedClass;
import dev.penstock.internal.mapping.reflect.Wrapper;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Maps rows to objects, to Maps, or to the value of their only column. */
public final class RowMappers {
  private RowMappers() {}

  /**
   * A mapper for rows with these columns, which remember the last one.
   *
   * @throws ConversionException if the columns do not go with the class
   */
  @SuppressWarnings("unchecked") // a mapper is remembered with its class
  public static <T> RowMapper<T> of(Class<T> type, Columns columns) {
    Columns.Mapping mapping = columns.lastMapping;
    if (mapping == null || mapping.type() != type) {
      try {
        mapping = new Columns.Mapping(type, create(type, columns));
      } catch (ConversionException e) {
        throw e.about("Cannot read the rows as " + type.getSimpleName());
      }
      columns.lastMapping = mapping;
    }
    return (RowMapper<T>) mapping.mapper();
  }

  private static RowMapper<Object> create(Class<?> type, Columns columns) {
    boolean isMap = Map.class.isAssignableFrom(type) && type.isAssignableFrom(LinkedHashMap.class);
    boolean holdsRow = isMap || MappedClass.isReadable(type);
    if (columns.count() == 1 && (!holdsRow || isValueOf(columns, type))) {
      return new ColumnReader(columns.get(0), type, null)::read;
    } else if (holdsRow) {
      return isMap ? toMap(columns) : new MemberMapper(type, columns, "");
    }
    throw new ConversionException(
        "that class holds one column's value, and the query returned "
            + (columns.count() == 0 ? "none" : String.join(", ", columns.names())),
        "Select one column, or read a record, a bean, a Map or a Row");
  }

  private static RowMapper<Object> toMap(Columns columns) {
    List<String> names = columns.names();
    if (Set.copyOf(names).size() < names.size()) {
      throw new ConversionException(
          "a Map needs a different name for each column, and the query returned "
              + String.join(", ", names),
          "Rename the duplicates with AS");
    }
    ColumnReader[] readers = new ColumnReader[names.size()];
    Arrays.setAll(readers, i -> new ColumnReader(columns.get(i), Object.class, null));
    return (data, at, rowNumber) -> {
      Map<String, @Nullable Object> row = new LinkedHashMap<>();
      for (int i = 0; i < readers.length; i++) {
        row.put(names.get(i), readers[i].read(data, at, rowNumber));
        at = Columns.nextValue(data, at);
      }
      return row;
    };
  }

  /** Whether a class that could hold the row is the value of its only column instead. */
  private static boolean isValueOf(Columns columns, Class<?> javaType) {
    PgType type = columns.get(0).type;
    boolean isJson = type.codec instanceof JsonTextCodec;
    if (javaType.isRecord() && namesOnlyMember(columns, javaType)) {
      return false;
    } else if (UserCodecs.reader(type, javaType) != null) {
      return true;
    } else if (Map.class.isAssignableFrom(javaType)) {
      return isJson || type.codec instanceof HstoreCodec;
    } else if (isJson) {
      if (javaType.isRecord()) {
        requireNoComponentFor(columns, MappedClass.of(javaType));
      }
      return true;
    } else if (type.codec instanceof CompositeCodec || type.oid == Oids.RECORD) {
      return MappedClass.isSendable(javaType) || !namesOnlyMember(columns, javaType);
    }
    return Wrapper.of(javaType) != null;
  }

  private static boolean namesOnlyMember(Columns columns, Class<?> javaType) {
    MappedClass mapped = MappedClass.of(javaType);
    return mapped.members.size() == 1 && mapped.matches(0, columns.names()).length == 1;
  }

  /** A query that lacks the other columns must not yield a record of nulls. */
  private static void requireNoComponentFor(Columns json, MappedClass mapped) {
    for (int i = 0; i < mapped.members.size(); i++) {
      if (mapped.matches(i, json.names()).length > 0) {
        throw new ConversionException(
            "the only column may be the JSON of %s or of the whole record"
                .formatted(mapped.describe(i)),
            "Select the other columns too, or give it another name");
      }
    }
  }
}
