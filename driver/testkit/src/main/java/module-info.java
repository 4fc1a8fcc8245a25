import org.jspecify.annotations.NullMarked;

/** Servers and relays for testing PostgreSQL clients. */
@NullMarked
module dev.penstock.testkit {
  requires static org.jspecify;
  requires org.tukaani.xz;

  exports dev.penstock.testkit;
}
