package dev.penstock.internal.codec.vector;

import dev.penstock.internal.codec.base.ValueReader;
import dev.penstock.internal.codec.number.FloatCodec;
import dev.penstock.internal.wire.WireBuffer;
import dev.penstock.type.SparseVector;
import java.util.Arrays;
import java.util.StringJoiner;

/**
 * sparsevec. In binary: the number of dimensions, that of the elements and a zero, then the indexes
 * from 0, then the values. Its text, <code>{1:0.5,3:2}/5</code>, counts from 1.
 */
final class SparseVectorCodec implements VectorCodec<SparseVector> {
  @Override
  public SparseVector decodeBinary(byte[] data, int at, int length) {
    ValueReader in = new ValueReader(data, at, length);
    int dimensions = in.int32();
    int[] indexes = new int[in.count()];
    in.skip(4);
    Arrays.setAll(indexes, i -> in.int32());
    float[] values = new float[indexes.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = Float.intBitsToFloat(in.int32());
    }
    in.expectEnd();
    return SparseVector.of(dimensions, indexes, values);
  }

  @Override
  public SparseVector parse(String text) {
    int slash = text.lastIndexOf('/');
    String[] pairs = Elements.split(text.substring(0, slash), "{", "}");
    int[] indexes = new int[pairs.length];
    float[] values = new float[pairs.length];
    for (int i = 0; i < pairs.length; i++) {
      int colon = pairs[i].indexOf(':');
      indexes[i] = Integer.parseInt(pairs[i].substring(0, colon).strip()) - 1;
      values[i] = Elements.parse(pairs[i].substring(colon + 1));
    }
    return SparseVector.of(Integer.parseInt(text.substring(slash + 1).strip()), indexes, values);
  }

  @Override
  public String format(SparseVector vector) {
    int[] indexes = vector.indexes();
    float[] values = vector.values();
    StringJoiner text = new StringJoiner(",", "{", "}/" + vector.dimensions());
    for (int i = 0; i < indexes.length; i++) {
      text.add((indexes[i] + 1) + ":" + FloatCodec.FLOAT4.format(values[i]));
    }
    return text.toString();
  }

  @Override
  public SparseVector accept(Object argument) {
    return argument instanceof SparseVector sparse
        ? sparse
        : SparseVector.of(Elements.of(argument));
  }

  @Override
  public void encode(SparseVector vector, WireBuffer out) {
    int[] indexes = vector.indexes();
    out.int32(vector.dimensions()).int32(indexes.length).int32(0);
    for (int index : indexes) {
      out.int32(index);
    }
    out.floats(vector.values());
  }
}
