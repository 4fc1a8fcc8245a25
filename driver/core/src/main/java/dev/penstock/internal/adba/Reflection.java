package dev.penstock.internal.adba;

import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;

/** Reports a failed call into an annotated class. */
final class Reflection {
  private Reflection() {}

  /** What the application's code threw, unwrapped where Java allows. */
  static RuntimeException failure(Executable called, ReflectiveOperationException e) {
    if (!(e instanceof InvocationTargetException)) {
      return new IllegalArgumentException(
          "Cannot call " + called + ". Open its package to the module dev.penstock.driver.", e);
    } else if (e.getCause() instanceof Error error) {
      throw error;
    }
    return e.getCause() instanceof RuntimeException unchecked
        ? unchecked
        : new IllegalArgumentException(called + " threw.", e.getCause());
  }
}
