package org.postgresql.adba;

import jdk.incubator.sql2.DataSourceProperty;
import org.jspecify.annotations.Nullable;

/** pgAdba's hooks for threads and buffers. Both are ignored, as Penstock keeps its own. */
public enum PgDataSourceProperty implements DataSourceProperty {
  NIO_LOOP,
  BYTE_BUFFER_POOL;

  @Override
  public Class<?> range() {
    return Object.class;
  }

  @Override
  public @Nullable Object defaultValue() {
    return null;
  }

  @Override
  public boolean isSensitive() {
    return false;
  }
}
