package dev.penstock.internal.codec.base;

/**
 * The codec of a type that is not made of other types, so that it can check an argument by itself.
 *
 * @param <T> the class that holds any value of the type
 */
public interface ScalarCodec<T> extends Codec<T> {
  /** Turns an argument into an immutable value that {@link #encode} cannot fail on. */
  T accept(Object argument);
}
