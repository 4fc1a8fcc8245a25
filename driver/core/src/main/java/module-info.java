import org.jspecify.annotations.NullMarked;

/** Penstock, an asynchronous, pipelining PostgreSQL driver. */
@NullMarked
module dev.penstock.driver {
  requires transitive dev.penstock.adba;
  requires com.ongres.scram.client;
  requires java.logging;
  requires jdk.net;
  requires static org.jspecify;

  exports dev.penstock;
  exports dev.penstock.api;
  exports dev.penstock.config;
  exports dev.penstock.error;
  exports dev.penstock.type;

  provides jdk.incubator.sql2.DataSourceFactory with
      dev.penstock.PenstockDataSourceFactory;
}
