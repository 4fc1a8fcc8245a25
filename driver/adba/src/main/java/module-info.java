/** The Asynchronous Database Access API (ADBA), which Penstock implements. */
module dev.penstock.adba {
  requires static org.jspecify;
  requires transitive java.logging;

  exports jdk.incubator.sql2;

  uses jdk.incubator.sql2.DataSourceFactory;
}
