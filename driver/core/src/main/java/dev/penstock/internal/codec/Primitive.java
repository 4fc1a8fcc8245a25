package dev.penstock.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** The element types that Java has primitive arrays for, read and written with no boxing. */
enum Primitive {
  BOOLEAN(boolean[].class, 1),
  SHORT(short[].class, 2),
  INT(int[].class, 4),
  LONG(long[].class, 8),
  FLOAT(float[].class, 4),
  DOUBLE(double[].class, 8);

  final Class<?> arrayClass;
  final int width;

  Primitive(Class<?> arrayClass, int width) {
    this.arrayClass = arrayClass;
    this.width = width;
  }

  static @Nullable Primitive of(PgType type) {
    return switch (type.baseOid()) {
      case Oids.BOOL -> BOOLEAN;
      case Oids.INT2 -> SHORT;
      case Oids.INT4 -> INT;
      case Oids.INT8 -> LONG;
      case Oids.FLOAT4 -> FLOAT;
      case Oids.FLOAT8 -> DOUBLE;
      default -> null;
    };
  }

  Object newArray(int count) {
    return switch (this) {
      case BOOLEAN -> new boolean[count];
      case SHORT -> new short[count];
      case INT -> new int[count];
      case LONG -> new long[count];
      case FLOAT -> new float[count];
      case DOUBLE -> new double[count];
    };
  }

  /** Reads elements in binary, each a length and its bytes, of which none is NULL. */
  Object decode(byte[] data, int start, int count) {
    Object array = newArray(count);
    for (int i = 0, at = start + 4; i < count; i++, at += 4 + width) {
      Mismatch.requireLength(Bytes.int32(data, at - 4), width);
      if (array instanceof int[] ints) {
        ints[i] = Bytes.int32(data, at);
      } else if (array instanceof long[] longs) {
        longs[i] = Bytes.int64(data, at);
      } else if (array instanceof double[] doubles) {
        doubles[i] = Double.longBitsToDouble(Bytes.int64(data, at));
      } else if (array instanceof float[] floats) {
        floats[i] = Float.intBitsToFloat(Bytes.int32(data, at));
      } else if (array instanceof short[] shorts) {
        shorts[i] = Bytes.int16(data, at);
      } else {
        ((boolean[]) array)[i] = data[at] != 0;
      }
    }
    return array;
  }

  /** Reads one element's text into its place. */
  void parse(byte[] data, int at, int length, Object array, int i) {
    switch (this) {
      case BOOLEAN -> ((boolean[]) array)[i] = BooleanCodec.parse(data, at, length);
      case SHORT -> ((short[]) array)[i] = (short) IntegerCodec.INT2.parse(data, at, length);
      case INT -> ((int[]) array)[i] = (int) IntegerCodec.INT4.parse(data, at, length);
      case LONG -> ((long[]) array)[i] = IntegerCodec.INT8.parse(data, at, length);
      case FLOAT -> ((float[]) array)[i] = Float.parseFloat(new String(data, at, length, UTF_8));
      case DOUBLE ->
          ((double[]) array)[i] = Double.parseDouble(new String(data, at, length, UTF_8));
    }
  }

  void encode(Object array, WireBuffer out) {
    for (int i = 0, count = Array.getLength(array); i < count; i++) {
      out.int32(width);
      switch (this) {
        case BOOLEAN -> out.int8(((boolean[]) array)[i] ? 1 : 0);
        case SHORT -> out.int16(((short[]) array)[i]);
        case INT -> out.int32(((int[]) array)[i]);
        case LONG -> out.int64(((long[]) array)[i]);
        case FLOAT -> out.int32(Float.floatToRawIntBits(((float[]) array)[i]));
        case DOUBLE -> out.int64(Double.doubleToRawLongBits(((double[]) array)[i]));
      }
    }
  }
}
