package dev.penstock.internal.protocol;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.sql.CommandTag;
import dev.penstock.internal.wire.ProtocolViolation;
import dev.penstock.internal.wire.WireBuffer;

/** A request that must not run. An error takes its place, so its transaction fails as well. */
final class RefusedExchange extends Exchange {
  RefusedExchange(Request request, PenstockException reason) {
    super(request);
    fail(reason);
  }

  @Override
  boolean write(WireBuffer out) {
    forceServerError(out);
    return true;
  }

  @Override
  boolean isAnswered() {
    return false;
  }

  @Override
  void onCommandComplete(CommandTag tag) {
    throw new ProtocolViolation("a result that nothing asked for");
  }
}
