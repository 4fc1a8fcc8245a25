package dev.penstock.internal.mapping;

/** An ADBA column that can name its type. To ADBA, every array is just an ARRAY. */
public interface TypedColumn {
  /** The server's name for the current column's type, such as {@code int4[]}. */
  String typeName();
}
