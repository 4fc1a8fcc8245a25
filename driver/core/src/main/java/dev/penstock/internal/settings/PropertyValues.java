package dev.penstock.internal.settings;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.function.Predicate;
import jdk.incubator.sql2.DataSourceProperty;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;

/** Checks and copies the values given to builders. No message quotes a value. */
public final class PropertyValues {
  private PropertyValues() {}

  public static @Nullable Object checked(SessionProperty property, @Nullable Object value) {
    return checked(property.name(), property.range(), property::validate, value);
  }

  public static @Nullable Object checked(DataSourceProperty property, @Nullable Object value) {
    return checked(property.name(), property.range(), property::validate, value);
  }

  private static @Nullable Object checked(
      String name, Class<?> range, Predicate<@Nullable Object> validate, @Nullable Object value) {
    String message =
        range.isInstance(value)
            ? "The value for %s is out of range.".formatted(name)
            : "The value for %s must be a %s.".formatted(name, range.getSimpleName());
    boolean valid;
    try {
      valid = validate.test(value);
    } catch (RuntimeException cause) {
      throw new IllegalArgumentException(message, cause);
    }
    if (!valid) {
      throw new IllegalArgumentException(message);
    }
    return copyOf(value);
  }

  public static void requireNew(@Nullable Object property, boolean alreadyGiven) {
    if (property == null) {
      throw new IllegalArgumentException("The property is null.");
    } else if (alreadyGiven) {
      throw new IllegalArgumentException("The property " + property + " was already given.");
    }
  }

  /** A clone of a Cloneable value, so that later changes to it change nothing here. */
  @SuppressWarnings("SuspiciousSystemArraycopy") // both are arrays of one class
  public static @Nullable Object copyOf(@Nullable Object value) {
    if (!(value instanceof Cloneable)) {
      return value;
    } else if (value.getClass().isArray()) {
      int length = Array.getLength(value);
      Object copy = Array.newInstance(value.getClass().getComponentType(), length);
      System.arraycopy(value, 0, copy, 0, length);
      return copy;
    }
    try {
      Method clone = value.getClass().getMethod("clone");
      clone.trySetAccessible(); // its class need not be public
      return clone.invoke(value);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          "Cannot clone a " + value.getClass().getName() + ". Give it a public clone().", e);
    }
  }
}
