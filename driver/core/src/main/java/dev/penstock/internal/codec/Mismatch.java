package dev.penstock.internal.codec;

import org.jspecify.annotations.Nullable;

/**
 * Why a value cannot be converted. Whoever knows the column or parameter turns it into a
 * ClassCastException. The reason never quotes the value.
 */
final class Mismatch extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Mismatch(String reason) {
    this(reason, null);
  }

  private Mismatch(String reason, @Nullable Throwable cause) {
    super(reason, cause, false, false);
  }

  /** The application's code failed. Its message may quote the value, so it is only the cause. */
  static Mismatch thrownBy(String thrower, Throwable thrown) {
    return new Mismatch(
        thrower + " threw " + thrown.getClass().getSimpleName() + "; see the cause", thrown);
  }

  static Mismatch malformed() {
    return new Mismatch("the server sent a malformed value");
  }

  /** The same reason, for a part of a value. */
  Mismatch inside(String part) {
    return new Mismatch("at " + part + ", " + getMessage(), getCause());
  }

  /** A reason that knows the cure gives it after a semicolon. */
  boolean hasCure() {
    return String.valueOf(getMessage()).contains("; ");
  }

  ClassCastException toException(String message) {
    ClassCastException exception = new ClassCastException(message);
    exception.initCause(getCause());
    return exception;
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
