package jdk.incubator.sql2;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A setting of a session. {@link AdbaSessionProperty} has the standard ones, and an application may
 * define more.
 */
public interface SessionProperty extends Serializable {
  /** Returns the name, as messages show it. */
  String name();

  /** Returns the class of the values. */
  Class<?> range();

  /** Tells whether a value is allowed: by default, an instance of the range, or null for Void. */
  default boolean validate(@Nullable Object value) {
    return value == null ? range() == Void.class : range().isInstance(value);
  }

  /** Returns the value that applies when none is set, or null if there is none. */
  @Nullable Object defaultValue();

  /** Tells whether the value is a secret, to be kept out of logs, messages and listings. */
  boolean isSensitive();

  /**
   * Applies a value while the session attaches. What it submits to {@code group} precedes all other
   * work, and a failure there fails the attach. By default it only validates the value.
   *
   * @return whether anything was submitted
   * @throws IllegalArgumentException if the value is not allowed
   */
  default boolean configureOperation(OperationGroup<?, ?> group, @Nullable Object value) {
    String refusal = "Invalid value for " + name() + ", which takes a " + range().getSimpleName();
    boolean valid;
    try {
      valid = validate(value);
    } catch (RuntimeException cause) {
      throw new IllegalArgumentException(refusal, cause);
    }
    if (!valid) {
      throw new IllegalArgumentException(refusal);
    }
    return false;
  }
}
