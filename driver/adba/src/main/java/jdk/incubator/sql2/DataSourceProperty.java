package jdk.incubator.sql2;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A setting of a data source. {@link AdbaDataSourceProperty} has the standard ones. */
public interface DataSourceProperty extends Serializable {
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

  /** Applies a value while the data source is being built. By default it does nothing. */
  default void configure(DataSource dataSource, @Nullable Object value) {}
}
