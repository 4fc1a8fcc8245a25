package dev.penstock.config;

import java.time.Duration;
import jdk.incubator.sql2.DataSourceProperty;
import org.jspecify.annotations.Nullable;

/**
 * Settings of the pool beyond ADBA's. Each is also a key in the pool's URL. None may be negative.
 */
public enum PenstockDataSourceProperty implements DataSourceProperty {
  /** How long a connection may go unused before it is closed. Zero is unlimited. */
  IDLE_TIMEOUT(Duration.ofMinutes(10)),

  /**
   * How old a connection may grow. It is then closed once its work has ended. Zero is unlimited.
   */
  MAX_LIFETIME(Duration.ofMinutes(30)),

  /** How many network threads all connections share. Zero, the default, gives each its own. */
  NETWORK_THREADS(0);

  @SuppressWarnings("ImmutableEnumChecker") // every default is an immutable value
  private final Object defaultValue;

  PenstockDataSourceProperty(Object defaultValue) {
    this.defaultValue = defaultValue;
  }

  @Override
  public Class<?> range() {
    return defaultValue.getClass();
  }

  @Override
  public boolean validate(@Nullable Object value) {
    return range().isInstance(value)
        && !(value instanceof Integer count && count < 0)
        && !(value instanceof Duration limit && limit.isNegative());
  }

  @Override
  public Object defaultValue() {
    return defaultValue;
  }

  @Override
  public boolean isSensitive() {
    return false;
  }
}
