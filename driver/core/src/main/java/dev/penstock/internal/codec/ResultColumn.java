package dev.penstock.internal.codec;

import dev.penstock.internal.wire.Bytes;
import java.lang.invoke.MethodType;
import java.time.DateTimeException;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/** One column of a result: its label and type, and the decoder chosen for all its values. */
public final class ResultColumn {
  private static final ClassValue<Class<?>> BOXED =
      new ClassValue<>() {
        @Override
        protected Class<?> computeValue(Class<?> primitive) {
          return MethodType.methodType(primitive).wrap().returnType();
        }
      };

  private final String name;
  private final PgType type;
  private final Class<?> javaType;
  private final boolean binary;

  ResultColumn(String name, int oid, int modifier, boolean binary) {
    this.name = name;
    this.type = PgType.ofOid(oid);
    this.javaType = type == PgType.BIT && modifier == 1 ? Boolean.class : type.getJavaType();
    this.binary = binary;
  }

  private ResultColumn(ResultColumn described) {
    this.name = described.name;
    this.type = described.type;
    this.javaType = described.javaType;
    this.binary = type.codec.isBinary();
  }

  ResultColumn inBestFormat() {
    return new ResultColumn(this);
  }

  boolean isBinary() {
    return binary;
  }

  public String name() {
    return name;
  }

  public SqlType sqlType() {
    return type.sqlType();
  }

  /** The class that the column reads as when none is asked for. */
  public Class<?> javaType() {
    return javaType;
  }

  /** Whether the type is oid, and so can name a large object. */
  public boolean isOid() {
    return type == PgType.OID;
  }

  /**
   * Decodes the value at an offset in a row.
   *
   * @throws ClassCastException if the class cannot hold it exactly
   */
  @SuppressWarnings("unchecked") // int.class is a Class<Integer> that no Integer is an instance of
  public <T> @Nullable T read(byte[] row, int offset, Class<T> asked) {
    int length = Bytes.int32(row, offset);
    int at = offset + 4;
    if (length < 0) {
      if (asked.isPrimitive()) {
        throw cannotRead(asked, "it is NULL. Read it as " + BOXED.get(asked).getSimpleName());
      }
      return null;
    }
    try {
      Codec<Object> codec = type.codec;
      Object value =
          binary ? codec.decodeBinary(row, at, length) : codec.decodeText(row, at, length);
      return (T) (value.getClass() == asked ? value : convert(value, asked));
    } catch (Mismatch e) {
      boolean triedDefault = asked == javaType || asked == Object.class || type == PgType.ARRAY;
      String cure = triedDefault ? "String" : javaType.getSimpleName();
      throw cannotRead(asked, e.getMessage() + ". Try reading it as " + cure);
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | ArithmeticException
        | DateTimeException e) {
      // The cause is left out because its message quotes the value.
      throw cannotRead(asked, "the server sent a malformed value");
    }
  }

  private Object convert(Object value, Class<?> asked) {
    if (asked == String.class || asked == CharSequence.class) {
      return type.codec.format(value);
    }
    Class<?> target = asked.isPrimitive() ? BOXED.get(asked) : asked;
    if (target == Object.class) {
      target = javaType;
    }
    return Conversions.to(target, value);
  }

  private ClassCastException cannotRead(Class<?> asked, String reason) {
    return new ClassCastException(
        "Cannot read column \"%s\" (%s) as %s: %s."
            .formatted(name, type.getName(), asked.getSimpleName(), reason));
  }
}
