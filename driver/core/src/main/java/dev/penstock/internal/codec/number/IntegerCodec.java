package dev.penstock.internal.codec.number;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;

/** int2, int4, int8 and oid. */
public enum IntegerCodec implements ScalarCodec<Number> {
  INT2(Short.class, 2),
  INT4(Integer.class, 4),
  INT8(Long.class, 8),
  OID(Long.class, 4);

  private final Class<? extends Number> javaType;
  private final int width;

  IntegerCodec(Class<? extends Number> javaType, int width) {
    this.javaType = javaType;
    this.width = width;
  }

  @Override
  public Number decodeBinary(byte[] data, int at, int length) {
    ConversionException.requireLength(length, width);
    return switch (this) {
      case INT2 -> Short.valueOf(Bytes.int16(data, at));
      case INT4 -> Integer.valueOf(Bytes.int32(data, at));
      case INT8 -> Long.valueOf(Bytes.int64(data, at));
      case OID -> Long.valueOf(Integer.toUnsignedLong(Bytes.int32(data, at)));
    };
  }

  @Override
  public Number decodeText(byte[] data, int at, int length) {
    long value = parse(data, at, length);
    return switch (this) {
      case INT2 -> Short.valueOf((short) value);
      case INT4 -> Integer.valueOf((int) value);
      case INT8, OID -> Long.valueOf(value);
    };
  }

  @Override
  public Number parse(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return decodeText(bytes, 0, bytes.length);
  }

  /** Reads digits in place, and checks that the type's class holds them. */
  public long parse(byte[] data, int at, int length) {
    boolean negative = length > 1 && data[at] == '-';
    long negated = 0; // summed as a negative, since Long.MIN_VALUE cannot be negated
    for (int i = negative ? 1 : 0; i < length; i++) {
      int digit = data[at + i] - '0';
      if (digit < 0 || digit > 9) {
        throw ConversionException.malformed();
      }
      negated = Math.subtractExact(Math.multiplyExact(negated, 10), digit);
    }
    long value = negative ? negated : Math.negateExact(negated);
    if (length == 0
        || (this == INT2 && value != (short) value)
        || (this == INT4 && value != (int) value)) {
      throw ConversionException.malformed();
    }
    return value;
  }

  @Override
  public String format(Number value) {
    return value.toString();
  }

  @Override
  public Number accept(Object argument) {
    Number value = Conversions.to(javaType, argument);
    if (this == OID && value.longValue() >>> 32 != 0) {
      throw ConversionException.outOfRange();
    }
    return value;
  }

  @Override
  public void encode(Number value, WireBuffer out) {
    switch (this) {
      case INT2 -> out.int16(value.intValue());
      case INT4, OID -> out.int32(value.intValue());
      case INT8 -> out.int64(value.longValue());
    }
  }
}
