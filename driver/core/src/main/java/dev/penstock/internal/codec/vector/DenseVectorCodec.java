package dev.penstock.internal.codec.vector;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.number.FloatCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.nio.ByteBuffer;
import java.util.StringJoiner;

/**
 * vector and halfvec. In binary: the number of dimensions and a zero, in 16 bits each, then the
 * elements. An accepted value may be the argument's own array, so it must be encoded at once.
 */
enum DenseVectorCodec implements VectorCodec<float[]> {
  VECTOR(4),
  HALFVEC(2);

  private static final int MAX_DIMENSIONS = 16_000;

  private final int width;

  DenseVectorCodec(int width) {
    this.width = width;
  }

  @Override
  public float[] decodeBinary(byte[] data, int at, int length) {
    int count = length < 4 ? 0 : Bytes.int16(data, at) & 0xffff;
    ConversionException.requireLength(length, 4 + count * width);
    float[] elements = new float[count];
    if (this == VECTOR) {
      ByteBuffer.wrap(data, at + 4, 4 * count).asFloatBuffer().get(elements);
    } else {
      for (int i = 0; i < count; i++) {
        elements[i] = HalfFloats.toFloat(Bytes.int16(data, at + 4 + 2 * i));
      }
    }
    return elements;
  }

  @Override
  public float[] parse(String text) {
    String[] parts = Elements.split(text, "[", "]");
    float[] elements = new float[parts.length];
    for (int i = 0; i < parts.length; i++) {
      elements[i] = Elements.parse(parts[i]);
    }
    return elements;
  }

  @Override
  public String format(float[] elements) {
    StringJoiner text = new StringJoiner(",", "[", "]");
    for (float element : elements) {
      text.add(FloatCodec.FLOAT4.format(element));
    }
    return text.toString();
  }

  @Override
  public float[] accept(Object argument) {
    float[] elements = Elements.of(argument);
    if (elements.length > MAX_DIMENSIONS) {
      throw new ConversionException(
          "it has "
              + elements.length
              + " dimensions, and the type holds at most "
              + MAX_DIMENSIONS);
    }
    for (int i = 0; this == HALFVEC && i < elements.length; i++) {
      if (Float.isNaN(elements[i]) || Math.abs(elements[i]) >= HalfFloats.OVERFLOW) {
        throw new ConversionException(
            "an element is NaN, or beyond the 65504 that a halfvec holds");
      }
    }
    return elements;
  }

  @Override
  public void encode(float[] elements, WireBuffer out) {
    out.int16(elements.length).int16(0);
    if (this == VECTOR) {
      out.floats(elements);
    } else {
      for (float element : elements) {
        out.int16(HalfFloats.fromFloat(element));
      }
    }
  }
}
