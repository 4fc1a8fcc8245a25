import org.jspecify.annotations.NullMarked;

/** The R2DBC SPI on the Penstock driver. */
@NullMarked
// Neither API has a descriptor, and the starter is built after this module.
@SuppressWarnings({"requires-transitive-automatic", "module"})
module dev.penstock.r2dbc {
  requires transitive dev.penstock.driver;
  requires transitive org.reactivestreams;
  requires transitive r2dbc.spi;
  requires java.logging;
  requires static org.jspecify;
  requires static spring.core;
  requires static spring.data.commons;
  requires static spring.data.r2dbc;
  requires static spring.data.relational;

  exports dev.penstock.r2dbc;
  exports dev.penstock.r2dbc.internal to
      dev.penstock.spring;

  opens dev.penstock.r2dbc.internal to
      spring.core;

  provides io.r2dbc.spi.ConnectionFactoryProvider with
      dev.penstock.r2dbc.PenstockConnectionFactoryProvider;
}
