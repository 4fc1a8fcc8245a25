package dev.penstock.benchmarks.client;

import java.math.BigDecimal;

/**
 * How one driver reads a row's values, none of which is NULL. Indexes count from 0. A driver with a
 * quicker getter for a type overrides that type's method.
 */
interface Cells<R, E extends Exception> {
  <T> T get(R row, int index, Class<T> type) throws E;

  default String text(R row, int index) throws E {
    return get(row, index, String.class);
  }

  default int int4(R row, int index) throws E {
    return get(row, index, Integer.class);
  }

  default long int8(R row, int index) throws E {
    return get(row, index, Long.class);
  }

  default double float8(R row, int index) throws E {
    return get(row, index, Double.class);
  }

  default boolean bool(R row, int index) throws E {
    return get(row, index, Boolean.class);
  }

  default BigDecimal numeric(R row, int index) throws E {
    return get(row, index, BigDecimal.class);
  }

  default int[] int4Array(R row, int index) throws E {
    return get(row, index, int[].class);
  }

  /** For a driver that reads arrays only as objects. */
  static int[] unboxed(Integer[] boxed) {
    int[] values = new int[boxed.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = boxed[i];
    }
    return values;
  }
}
