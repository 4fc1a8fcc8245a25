package dev.penstock.r2dbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.engine.RowView;
import dev.penstock.internal.mapping.ResultColumn;
import dev.penstock.type.BoundedArray;
import dev.penstock.type.Inet;
import io.r2dbc.spi.Blob;
import io.r2dbc.spi.Clob;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads one value of a row, with the conversions that R2DBC programs expect beyond the driver's.
 */
record Cell(RowView row, int index, ResultColumn column, ZoneId zone) {

  /** As the column's default class or, if that cannot hold the value, as the driver's. */
  @Nullable Object read() {
    ColumnType type = ColumnType.of(column);
    Class<?> usual = type.elementClass();
    if (usual == type.element().getJavaType()) {
      return usual == OffsetDateTime.class || usual == String.class
          ? inZone(plain(Object.class))
          : plain(Object.class);
    }
    // The value says how many dimensions an array has.
    Object value = type.isArray() ? plain(Object.class) : usual;
    if (value == null || value instanceof BoundedArray) {
      return value;
    }
    Class<?> shaped = type.isArray() ? Elements.replace(value.getClass(), usual) : usual;
    try {
      return read(shaped);
    } catch (IllegalArgumentException unfit) {
      return plain(type.isInet() ? Elements.replace(shaped, Inet.class) : Object.class);
    }
  }

  @Nullable Object read(Class<?> asked) {
    ColumnType type = ColumnType.of(column);
    Class<?> element = Elements.classOf(asked);
    if (type.element().settings.hasCodecFor(element) || (element != asked) != type.isArray()) {
      return inZone(plain(asked));
    } else if (type.isJson()
        && (element == byte[].class || element == ByteBuffer.class || element == Blob.class)) {
      // The JSON mapper would take an array of numbers, or a string in Base64, for the bytes.
      return via(String.class, asked, json -> bytesAs(element, ((String) json).getBytes(UTF_8)));
    } else if (element == Blob.class) {
      return via(byte[].class, asked, bytes -> Lobs.blob((byte[]) bytes));
    } else if (element == Clob.class) {
      return via(String.class, asked, text -> Lobs.clob((String) text));
    }
    Class<?> time = Times.sourceFor(type.oid(), element);
    if (time != null) {
      return via(time, asked, value -> Times.convert(value, element, zone));
    }
    JdkValues.Form<?, ?> form = JdkValues.formOf(element);
    if (form == null
        || type.isJson()
        || type.oid() == Oids.INTERVAL
        || (element.isEnum() && !type.isNumber())) {
      return inZone(plain(asked));
    }
    return via(form.stored(), asked, form::fromStored);
  }

  private static Object bytesAs(Class<?> type, byte[] bytes) {
    if (type == byte[].class) {
      return bytes;
    }
    return type == Blob.class ? Lobs.blob(bytes) : ByteBuffer.wrap(bytes);
  }

  /** Reads the value, or each element, as a class of the driver's, and then converts it. */
  private @Nullable Object via(
      Class<?> stored, Class<?> asked, Function<Object, Object> conversion) {
    Object value = plain(Elements.replace(asked, stored));
    Class<?> element = Elements.classOf(asked);
    try {
      return Elements.map(value, element, conversion.andThen(element::cast));
    } catch (DateTimeException | IllegalArgumentException | ClassCastException unfit) {
      // Its message would quote the value.
      throw new IllegalArgumentException(
          "Cannot read column \"%s\" (%s) as %s: that class has no such value. Read it as %s."
              .formatted(
                  column.name(),
                  column.typeName(),
                  asked.getSimpleName(),
                  Elements.replace(asked, stored).getSimpleName()));
    }
  }

  /** The driver reads a timestamptz in UTC. */
  private @Nullable Object inZone(@Nullable Object value) {
    return ColumnType.of(column).showsZone() ? moved(value) : value;
  }

  /** An array or list is new at each read, so it is changed in place. */
  @SuppressWarnings("unchecked")
  private @Nullable Object moved(@Nullable Object value) {
    if (value instanceof OffsetDateTime) {
      return Times.convert(value, OffsetDateTime.class, zone);
    } else if (value instanceof String text) {
      return Times.textInZone(text, zone);
    } else if (value instanceof Object[] elements) {
      Arrays.setAll(elements, i -> moved(elements[i]));
    } else if (value instanceof ArrayList<?> elements) {
      ((List<@Nullable Object>) elements).replaceAll(this::moved);
    }
    return value;
  }

  private @Nullable Object plain(Class<?> type) {
    try {
      return row.get(index, type);
    } catch (PenstockException unfit) {
      throw new IllegalArgumentException(unfit.getMessage(), unfit.getCause());
    }
  }
}
