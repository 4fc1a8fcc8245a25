package dev.penstock;

import dev.penstock.internal.adba.DataSourceBuilder;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;

/**
 * Penstock's ADBA provider. Construct it, or pass its class name to {@link
 * DataSourceFactory#newFactory}.
 */
public final class PenstockDataSourceFactory implements DataSourceFactory {
  /** Creates the factory, which holds no state. */
  public PenstockDataSourceFactory() {}

  @Override
  public DataSource.Builder builder() {
    return new DataSourceBuilder();
  }
}
