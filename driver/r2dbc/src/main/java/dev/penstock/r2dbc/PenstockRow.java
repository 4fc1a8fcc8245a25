package dev.penstock.r2dbc;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.engine.RowView;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.mapping.ResultColumn;
import io.r2dbc.spi.Blob;
import io.r2dbc.spi.Clob;
import io.r2dbc.spi.Result;
import io.r2dbc.spi.Row;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A row, which stays valid for as long as it is kept.
 *
 * @param size how many bytes its values take
 * @param zone the session's, when the row arrived
 */
record PenstockRow(Columns columns, RowView values, int size, ZoneId zone)
    implements Row, Result.RowSegment {
  @Override
  public Row row() {
    return this;
  }

  @Override
  public Metadata getMetadata() {
    return new Metadata(columns);
  }

  @Override
  public <T> @Nullable T get(String name, Class<T> type) {
    return get(getMetadata().indexOf(name), type);
  }

  @Override
  public <T> @Nullable T get(int index, Class<T> type) {
    ResultColumn column = getMetadata().column(index);
    Errors.given(type, "type");
    if (JsonBytes.isAsked(column, type)) {
      return type.cast(JsonBytes.of(read(index, JsonBytes.textClassFor(type)), type));
    } else if (type == ByteBuffer.class
        || (type == Object.class && column.javaType() == byte[].class)) {
      return converted(index, byte[].class, ByteBuffer::wrap, type);
    } else if (type == Blob.class) {
      return converted(index, byte[].class, Lobs::blob, type);
    } else if (type == Clob.class) {
      return converted(index, String.class, Lobs::clob, type);
    }
    T value = read(index, type);
    return value != null && column.typeName().startsWith("timestamptz") ? inZone(value) : value;
  }

  /** The driver reads a timestamptz in UTC. An array or list is new at each read. */
  @SuppressWarnings("unchecked") // each branch keeps the value's class
  private <T> T inZone(T value) {
    if (value instanceof OffsetDateTime moment) {
      boolean isInfinite = moment.equals(OffsetDateTime.MAX) || moment.equals(OffsetDateTime.MIN);
      return isInfinite ? value : (T) moment.atZoneSameInstant(zone).toOffsetDateTime();
    } else if (value instanceof ZonedDateTime moment) {
      return (T) inZone(moment.toOffsetDateTime()).toZonedDateTime();
    } else if (value instanceof Object[] elements) {
      Arrays.setAll(elements, i -> elements[i] == null ? null : inZone(elements[i]));
    } else if (value instanceof List<?> elements) {
      ((List<@Nullable Object>) elements).replaceAll(each -> each == null ? null : inZone(each));
    }
    return value;
  }

  private <S, T> @Nullable T converted(
      int index, Class<S> stored, Function<S, ?> conversion, Class<T> type) {
    S value = read(index, stored);
    return value == null ? null : type.cast(conversion.apply(value));
  }

  private <T> @Nullable T read(int index, Class<T> type) {
    try {
      return values.get(index, type);
    } catch (PenstockException unfit) {
      throw new IllegalArgumentException(unfit.getMessage(), unfit.getCause());
    }
  }

  /** Never the values. */
  @Override
  public String toString() {
    return values.toString();
  }
}
