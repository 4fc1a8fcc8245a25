import org.jspecify.annotations.NullMarked;

/** pgAdba's public names on the Penstock driver, under the name of pgAdba's own module. */
@NullMarked
module org.postgresql.adba {
  requires transitive dev.penstock.driver;
  requires transitive java.logging;
  requires static org.jspecify;

  exports org.postgresql.adba;
  exports org.postgresql.adba.communication.packets.parts;
  exports org.postgresql.adba.pgdatatypes;
  exports org.postgresql.adba.util;

  provides jdk.incubator.sql2.DataSourceFactory with
      org.postgresql.adba.PgDataSourceFactory;
}
