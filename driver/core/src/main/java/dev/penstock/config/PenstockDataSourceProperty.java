package dev.penstock.config;

import jdk.incubator.sql2.DataSourceProperty;
import org.jspecify.annotations.Nullable;

/** DataSource settings beyond ADBA's. Each is also a key in the DataSource's URL. */
public enum PenstockDataSourceProperty implements DataSourceProperty {
  /** How many network threads all connections share. Zero, the default, gives each its own. */
  NETWORK_THREADS;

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
    return 0;
  }

  @Override
  public boolean isSensitive() {
    return false;
  }
}
