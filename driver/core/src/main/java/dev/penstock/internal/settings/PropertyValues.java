package dev.penstock.internal.settings;

import dev.penstock.config.PenstockSessionProperty;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Predicate;
import jdk.incubator.sql2.DataSourceProperty;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;

/** Parses, checks and copies the values given to builders. No message quotes a value. */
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

  static @Nullable Object parse(SessionProperty property, Given option) {
    if (property == PenstockSessionProperty.CONNECT_TIMEOUT) {
      // As in libpq: seconds, and no limit if they are not positive.
      return option.value().matches("(-\\d+)?")
          ? Duration.ZERO
          : option.duration(ChronoUnit.SECONDS);
    }
    return checked(property, parse(property.range(), option));
  }

  static @Nullable Object parse(DataSourceProperty property, Given option) {
    return checked(property, parse(property.range(), option));
  }

  private static Object parse(Class<?> range, Given option) {
    if (range == String.class) {
      return option.value();
    } else if (range == Integer.class) {
      return option.integer();
    } else if (range == Long.class) {
      return option.number();
    } else if (range == Boolean.class) {
      return option.flag();
    } else if (range == Duration.class) {
      return option.duration(ChronoUnit.MILLIS);
    } else if (range.isEnum()) {
      return option.oneOf(List.<Object>of(range.getEnumConstants()));
    }
    throw option.bad("cannot be given as text. Give it to the builder as a property");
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
