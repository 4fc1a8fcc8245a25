package dev.penstock.internal.adba;

import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Call;
import dev.penstock.internal.engine.Lease;
import java.time.Duration;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.Session.Validation;
import org.jspecify.annotations.Nullable;

/** Checks the connection. One that is known to be lost has already had this skipped. */
final class ValidationMember extends SqlMember<@Nullable Void, Operation<@Nullable Void>>
    implements Operation<@Nullable Void> {
  private final boolean roundTrip;
  private final ClientTimer timer = new ClientTimer();

  /** An empty query is answered even in a failed transaction, and begins none. */
  ValidationMember(Group<?, ?> group, Validation depth) {
    super(group, "");
    if (depth == null) {
      throw new IllegalArgumentException("The depth of validation is null.");
    }
    roundTrip = depth.compareTo(Validation.NETWORK) >= 0;
  }

  @Override
  Role role() {
    return Role.BARRIER;
  }

  @Override
  Call send(Lease lease) {
    Call ping = Call.script(scanned(), this);
    lease.send(ping);
    return ping;
  }

  @Override
  boolean mayEndTransaction() {
    return false;
  }

  @Override
  void start() {
    if (!roundTrip) {
      succeed(null);
      return;
    }
    timer.start(this, this::expire);
    super.start();
  }

  private void expire(Duration limit) {
    String message = "The server did not answer a validation within " + limit + ".";
    failOnClient(Failures.of(Failures.CANCELLED, message));
  }

  @Override
  void conclude() {
    timer.cancel();
  }

  @Override
  @Nullable Void result() {
    return null;
  }

  @Override
  public String toString() {
    return "validation operation";
  }
}
