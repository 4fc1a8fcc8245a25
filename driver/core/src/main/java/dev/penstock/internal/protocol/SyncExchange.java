package dev.penstock.internal.protocol;

import dev.penstock.internal.wire.ProtocolViolation;
import dev.penstock.internal.wire.WireBuffer;

/** A Sync by itself, which ends a segment that was left open. */
final class SyncExchange extends Exchange {
  SyncExchange() {
    super(Command.of("", Request.Form.STATEMENT, Request.Scope.ALONE));
  }

  @Override
  boolean write(WireBuffer out) {
    return true;
  }

  @Override
  boolean isAnswered() {
    return true;
  }

  @Override
  void onCommandComplete(CommandTag tag) {
    throw new ProtocolViolation("a result that nothing asked for");
  }
}
