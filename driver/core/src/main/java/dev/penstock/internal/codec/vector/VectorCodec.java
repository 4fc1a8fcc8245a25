package dev.penstock.internal.codec.vector;

import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.type.SparseVector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of pgvector's types. Its {@link #parse} takes any literal that an application would write, so
 * that a String can go into a binary COPY.
 *
 * @param <T> the class that holds any value of the type
 */
public interface VectorCodec<T> extends ScalarCodec<T> {
  /** The codec for the type that these C functions send and receive, if it is pgvector's. */
  static @Nullable VectorCodec<?> find(List<String> functions) {
    if (functions.containsAll(List.of("vector_send", "vector_recv"))) {
      return DenseVectorCodec.VECTOR;
    } else if (functions.containsAll(List.of("halfvec_send", "halfvec_recv"))) {
      return DenseVectorCodec.HALFVEC;
    }
    return functions.containsAll(List.of("sparsevec_send", "sparsevec_recv"))
        ? new SparseVectorCodec()
        : null;
  }

  /** A decoded value, or an argument, as all its elements. */
  static float[] toArray(Object value) {
    return Elements.of(value);
  }

  /** Reads the text of any of the three types. */
  static SparseVector parseSparse(String text) {
    return text.startsWith("{")
        ? new SparseVectorCodec().parse(text)
        : SparseVector.of(DenseVectorCodec.VECTOR.parse(text));
  }
}
