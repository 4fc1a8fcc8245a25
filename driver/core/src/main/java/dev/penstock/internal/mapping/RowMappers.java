package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.CompositeCodec;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.string.JsonTextCodec;
import dev.penstock.internal.mapping.reflect.MappedClass;

/** Maps rows to records, or to the value of their only column. */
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
    if (type.isRecord() && !(columns.count() == 1 && isValueOf(columns, type))) {
      return new RecordMapper(MappedClass.of(type), columns);
    } else if (columns.count() != 1) {
      throw new ConversionException(
          "%s is no record, so it needs just one column; the query returned %s"
              .formatted(
                  type.getSimpleName(),
                  columns.count() == 0 ? "none" : String.join(", ", columns.names())));
    }
    return new ColumnReader(columns.get(0), type, null)::read;
  }

  /** Whether a record is the value of the only column, rather than the row around it. */
  private static boolean isValueOf(Columns columns, Class<?> record) {
    if (Records.isDriverType(record)) {
      return true;
    }
    MappedClass mapped = MappedClass.of(record);
    if (mapped.members.size() == 1 && mapped.matches(0, columns.names()).length == 1) {
      return false;
    }
    PgType type = columns.get(0).type;
    if (UserCodecs.reader(type, record) != null) {
      return true;
    } else if (type.codec instanceof JsonTextCodec) {
      requireNoComponentFor(columns, mapped);
      return true;
    }
    return type.codec instanceof CompositeCodec || type.oid == Oids.RECORD;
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
