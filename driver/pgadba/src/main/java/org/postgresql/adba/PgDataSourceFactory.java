package org.postgresql.adba;

import dev.penstock.pgadba.SourceBuilder;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;

/**
 * Penstock under pgAdba's name. Its sessions take pgAdba's properties, types and values, count with
 * {@link org.postgresql.adba.util.PgCount}, and complete a publisher's result with null if the
 * subscriber's {@code onComplete} has not.
 */
public class PgDataSourceFactory implements DataSourceFactory {
  /** Creates the factory, which holds no state. */
  public PgDataSourceFactory() {}

  @Override
  public DataSource.Builder builder() {
    return new SourceBuilder();
  }
}
