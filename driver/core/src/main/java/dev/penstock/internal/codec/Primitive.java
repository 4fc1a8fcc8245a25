package dev.penstock.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.number.IntegerCodec;
import dev.penstock.internal.codec.other.BooleanCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** The element types that Java has primitive arrays for, read and written with no boxing. */
public enum Primitive {
  BOOLEAN(boolean[].class, 1),
  SHORT(short[].class, 2),
  INT(int[].class, 4),
  LONG(long[].class, 8),
  FLOAT(float[].class, 4),
  DOUBLE(double[].class, 8);

  public final Class<?> arrayClass;
  public final int width;

  Primitive(Class<?> arrayClass, int width) {
    this.arrayClass = arrayClass;
    this.width = width;
  }

  public static @Nullable Primitive of(PgType type) {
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

  public Object newArray(int count) {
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
    // A loop for each, with its width as a constant, runs twice as fast as a shared one.
    return switch (this) {
      case BOOLEAN -> booleans(data, start, count);
      case SHORT -> shorts(data, start, count);
      case INT -> ints(data, start, count);
      case LONG -> longs(data, start, count);
      case FLOAT -> floats(data, start, count);
      case DOUBLE -> doubles(data, start, count);
    };
  }

  private static boolean[] booleans(byte[] data, int start, int count) {
    boolean[] values = new boolean[count];
    for (int i = 0; i < count; i++) {
      values[i] = data[valueAt(data, start, i, 1)] != 0;
    }
    return values;
  }

  private static short[] shorts(byte[] data, int start, int count) {
    short[] values = new short[count];
    for (int i = 0; i < count; i++) {
      values[i] = Bytes.int16(data, valueAt(data, start, i, 2));
    }
    return values;
  }

  private static int[] ints(byte[] data, int start, int count) {
    int[] values = new int[count];
    for (int i = 0; i < count; i++) {
      values[i] = Bytes.int32(data, valueAt(data, start, i, 4));
    }
    return values;
  }

  private static long[] longs(byte[] data, int start, int count) {
    long[] values = new long[count];
    for (int i = 0; i < count; i++) {
      values[i] = Bytes.int64(data, valueAt(data, start, i, 8));
    }
    return values;
  }

  private static float[] floats(byte[] data, int start, int count) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = Float.intBitsToFloat(Bytes.int32(data, valueAt(data, start, i, 4)));
    }
    return values;
  }

  private static double[] doubles(byte[] data, int start, int count) {
    double[] values = new double[count];
    for (int i = 0; i < count; i++) {
      values[i] = Double.longBitsToDouble(Bytes.int64(data, valueAt(data, start, i, 8)));
    }
    return values;
  }

  private static int valueAt(byte[] data, int start, int index, int width) {
    int at = start + index * (4 + width);
    // The JIT inlines no method of an exception, so ConversionException.requireLength would be slow
    // here.
    if (Bytes.int32(data, at) != width) {
      throw ConversionException.malformed();
    }
    return at + 4;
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
