package dev.penstock.r2dbc;

import dev.penstock.api.Database;
import dev.penstock.config.PenstockDataSourceProperty;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ConnectionFactoryOptions;
import io.r2dbc.spi.ConnectionFactoryProvider;
import java.time.Duration;
import jdk.incubator.sql2.AdbaDataSourceProperty;

/** Lets R2DBC's discovery serve {@code r2dbc:penstock://} URLs. */
public final class PenstockConnectionFactoryProvider implements ConnectionFactoryProvider {
  private static final String DRIVER = "penstock";

  /** For the ServiceLoader. */
  public PenstockConnectionFactoryProvider() {}

  /**
   * A factory that opens a connection for each {@code create()}, and closes it for good.
   *
   * @throws IllegalArgumentException if an option is unknown or its value is bad
   */
  @Override
  public ConnectionFactory create(ConnectionFactoryOptions options) {
    UrlOptions given = new UrlOptions(Errors.given(options, "options"));
    // How many connections there are, and for how long, is for their owner to say.
    Database database =
        given
            .builder()
            .maxConnections(Integer.MAX_VALUE)
            .property(PenstockDataSourceProperty.MAX_LIFETIME, Duration.ZERO)
            .property(AdbaDataSourceProperty.MAX_IDLE_RESOURCES, 0)
            .build();
    return new PenstockConnectionFactory(database, false, given.fetchSize(), null, given.setUp());
  }

  @Override
  public boolean supports(ConnectionFactoryOptions options) {
    return DRIVER.equals(
        Errors.given(options, "options").getValue(ConnectionFactoryOptions.DRIVER));
  }

  @Override
  public String getDriver() {
    return DRIVER;
  }
}
