package dev.penstock.pgadba;

import dev.penstock.internal.mapping.TypedColumn;
import java.lang.invoke.MethodType;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;
import org.postgresql.adba.communication.packets.parts.PgAdbaType;

/** One of the driver's rows, with pgAdba's types and exceptions. */
final class Cursor implements Result.RowColumn, Result.OutColumn {
  private final Result.Column row;

  Cursor(Result.Column row) {
    this.row = row;
  }

  private String typeName() {
    return ((TypedColumn) row).typeName();
  }

  @Override
  @SuppressWarnings("unchecked") // int.class is a Class<Integer>
  public <T> @Nullable T get(Class<T> type) {
    if (type == byte[].class && Bits.isType(typeName())) {
      return (T) Bits.toBytes(row.get(String.class));
    } else if (type == byte[][].class && Bits.isArrayType(typeName())) {
      String[] all = row.get(String[].class);
      return all == null ? null : (T) Stream.of(all).map(Bits::toBytes).toArray(byte[][]::new);
    }
    // A NULL must be readable as javaType(), which may be primitive.
    Class<?> boxed = type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
    return (T) row.get(boxed);
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals") // ADBA's signature
  public <T> @Nullable T get() {
    Class<T> usual = javaType();
    try {
      return usual == row.javaType() ? row.get() : get(usual);
    } catch (ClassCastException unfit) {
      return row.get(); // such as an int4[] with a NULL in it, or a cidr that is no single host
    }
  }

  @Override
  public SqlType sqlType() {
    PgAdbaType known = ColumnTypes.named(typeName());
    return known != null
        ? known
        : row.sqlType() == AdbaType.ARRAY ? PgAdbaType.ARRAY : row.sqlType();
  }

  @Override
  @SuppressWarnings("unchecked") // ADBA leaves the choice of T to the caller
  public <T> Class<T> javaType() {
    return (Class<T>) ColumnTypes.classOf(typeName(), row.javaType());
  }

  @Override
  public Result.Column at(String id) {
    return move(() -> row.at(id));
  }

  @Override
  public Result.Column at(int index) {
    return move(() -> row.at(index));
  }

  private Result.Column move(Runnable step) {
    try {
      step.run();
      return this;
    } catch (NoSuchElementException missing) {
      throw new IllegalArgumentException(missing.getMessage(), missing);
    }
  }

  @Override
  public Result.Column slice(int count) {
    return new Cursor(row.slice(count));
  }

  @Override
  public Result.Column clone() {
    return new Cursor(row.clone());
  }

  @Override
  public String identifier() {
    return row.identifier();
  }

  @Override
  public int index() {
    return row.index();
  }

  @Override
  public int absoluteIndex() {
    return row.absoluteIndex();
  }

  @Override
  public long length() {
    return row.length();
  }

  @Override
  public int numberOfValuesRemaining() {
    return row.numberOfValuesRemaining();
  }

  @Override
  public long rowNumber() {
    return ((Result.RowColumn) row).rowNumber();
  }

  @Override
  public void cancel() {
    ((Result.RowColumn) row).cancel();
  }

  @Override
  public String toString() {
    return row.toString();
  }
}
