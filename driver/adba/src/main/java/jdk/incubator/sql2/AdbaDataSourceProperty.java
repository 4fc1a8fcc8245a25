package jdk.incubator.sql2;

import org.jspecify.annotations.Nullable;

/** The standard settings of a data source. Each takes an Integer of zero or more. */
public enum AdbaDataSourceProperty implements DataSourceProperty {
  /** The most connections to have open. Left unset, the driver picks the limit. */
  MAX_RESOURCES,
  /** The most connections to keep open while no session uses them. */
  MAX_IDLE_RESOURCES;

  @Override
  public Class<?> range() {
    return Integer.class;
  }

  @Override
  public boolean validate(@Nullable Object value) {
    return value instanceof Integer count && count >= 0;
  }

  @Override
  public Object defaultValue() {
    return Integer.MAX_VALUE;
  }

  @Override
  public boolean isSensitive() {
    return false;
  }
}
