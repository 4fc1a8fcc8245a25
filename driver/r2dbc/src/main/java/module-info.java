import org.jspecify.annotations.NullMarked;

/** The R2DBC SPI on the Penstock driver. */
@NullMarked
@SuppressWarnings("requires-transitive-automatic") // neither API has a descriptor
module dev.penstock.r2dbc {
  requires transitive dev.penstock.driver;
  requires transitive org.reactivestreams;
  requires transitive r2dbc.spi;
  requires java.logging;
  requires static org.jspecify;

  exports dev.penstock.r2dbc;

  provides io.r2dbc.spi.ConnectionFactoryProvider with
      dev.penstock.r2dbc.PenstockConnectionFactoryProvider;
}
