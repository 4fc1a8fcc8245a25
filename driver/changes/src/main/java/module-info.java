import org.jspecify.annotations.NullMarked;

/** Typed change streams from PostgreSQL's logical replication. */
@NullMarked
module dev.penstock.changes {
  requires transitive dev.penstock.driver;
  requires java.logging;
  requires static org.jspecify;

  exports dev.penstock.changes;
}
