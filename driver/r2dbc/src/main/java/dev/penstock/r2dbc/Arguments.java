package dev.penstock.r2dbc;

import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.mapping.Parameters;
import io.r2dbc.spi.Blob;
import io.r2dbc.spi.Clob;
import io.r2dbc.spi.Parameter;
import io.r2dbc.spi.R2dbcType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import jdk.incubator.sql2.AdbaType;
import org.jspecify.annotations.Nullable;

/** The frozen values of one execution. Those of a Blob or Clob follow once they have been read. */
final class Arguments {
  /** What bindNull binds. */
  record Null(Class<?> type) {}

  private record Lob(int index, Object source) {}

  private final Parameters parameters;
  private List<Lob> lobs = List.of();
  private @Nullable CompletableFuture<?> lobsRead;

  /** Throws IllegalArgumentException for a value that cannot be sent. */
  Arguments(@Nullable Object[] values, TypeSettings types) {
    parameters = new Parameters(types);
    for (int i = 0; i < values.length; i++) {
      if (!(values[i] instanceof Parameter typed)) {
        set(i, values[i], null);
      } else if (typed.getType() instanceof R2dbcType type) {
        set(i, typed.getValue(), hintFor(type));
      } else {
        Object value = typed.getValue();
        set(i, value == null ? new Null(typed.getType().getJavaType()) : value, null);
      }
    }
  }

  static Object checked(Object value) {
    if (value == null) {
      throw new IllegalArgumentException("The value is null. Use bindNull.");
    } else if (value instanceof Class) {
      throw new IllegalArgumentException("A Class is no value. For a NULL, use bindNull.");
    } else if (value instanceof Parameter.Out) {
      throw new IllegalArgumentException(
          "PostgreSQL returns OUT parameters as a row. Bind a NULL, and read the row.");
    }
    return value;
  }

  private static AdbaType hintFor(R2dbcType type) {
    return type == R2dbcType.COLLECTION ? AdbaType.ARRAY : AdbaType.valueOf(type.name());
  }

  /** Text is a varchar, as programs for other drivers expect: they write "$1 is null". */
  private void set(int index, @Nullable Object value, @Nullable AdbaType hint) {
    try {
      if (value instanceof Null none) {
        setNull(index, none.type());
      } else if (value instanceof Blob || value instanceof Clob) {
        parameters.reserve(index);
        lobs = lobs.isEmpty() ? new ArrayList<>() : lobs;
        lobs.add(new Lob(index, value));
      } else if (value instanceof ByteBuffer buffer) {
        parameters.set(index, Lobs.bytesOf(buffer), hint);
      } else {
        parameters.set(
            index, value, hint == null && value instanceof String ? AdbaType.VARCHAR : hint);
      }
    } catch (ClassCastException unfit) {
      throw new IllegalArgumentException(unfit.getMessage(), unfit.getCause());
    }
  }

  private void setNull(int index, Class<?> type) {
    if (type == String.class || Clob.class.isAssignableFrom(type)) {
      parameters.set(index, null, AdbaType.VARCHAR);
    } else {
      boolean isBinary =
          ByteBuffer.class.isAssignableFrom(type) || Blob.class.isAssignableFrom(type);
      parameters.setNull(index, isBinary ? byte[].class : type);
    }
  }

  boolean hasLobs() {
    return !lobs.isEmpty();
  }

  /** Reads them once, however often the statement runs, and one after another. */
  synchronized CompletableFuture<?> readLobs() {
    if (lobsRead == null) {
      CompletableFuture<?> read = CompletableFuture.completedFuture(true);
      for (Lob lob : lobs) {
        read =
            read.thenCompose(before -> Lobs.read(lob.source()))
                .thenAccept(content -> set(lob.index(), content, null));
      }
      lobsRead = read;
    }
    return lobsRead;
  }

  Parameters parameters() {
    return parameters;
  }
}
