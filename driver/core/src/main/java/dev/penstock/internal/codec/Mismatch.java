package dev.penstock.internal.codec;

/**
 * Why a value cannot be converted. Whoever knows the column or parameter turns it into a
 * ClassCastException. The reason never quotes the value.
 */
final class Mismatch extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Mismatch(String reason) {
    super(reason, null, false, false);
  }

  static Mismatch unrelated() {
    return new Mismatch("there is no such conversion");
  }

  static Mismatch outOfRange() {
    return new Mismatch("the value is out of range");
  }

  static Mismatch inexact() {
    return new Mismatch("the value does not fit exactly");
  }

  static void requireLength(int actual, int expected) {
    if (actual != expected) {
      throw new Mismatch("the server sent " + actual + " bytes instead of " + expected);
    }
  }
}
