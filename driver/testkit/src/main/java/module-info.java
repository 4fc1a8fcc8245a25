import org.jspecify.annotations.NullMarked;

/** Servers and relays for testing PostgreSQL clients. */
@NullMarked
module dev.penstock.testkit {
  requires static org.jspecify;
  requires org.bouncycastle.pkix;
  requires org.bouncycastle.provider;
  requires org.tukaani.xz;

  exports dev.penstock.testkit;
}
