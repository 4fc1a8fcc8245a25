package dev.penstock.benchmarks.vectors;

import java.util.SplittableRandom;

/** A row of the table, with as many elements as a common embedding model gives. */
@SuppressWarnings("ArrayRecordComponent") // rows are never compared
public record Embedding(int id, float[] elements) {
  static final int DIMENSIONS = 1536;

  static Embedding numbered(int id) {
    var random = new SplittableRandom(id);
    float[] elements = new float[DIMENSIONS];
    for (int i = 0; i < elements.length; i++) {
      elements[i] = (float) (random.nextGaussian() / 40);
    }
    return new Embedding(id, elements);
  }
}
