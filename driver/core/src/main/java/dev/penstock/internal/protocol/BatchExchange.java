package dev.penstock.internal.protocol;

import dev.penstock.internal.codec.Parameters;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.WireBuffer;

/** Many executions of one statement in one Sync segment, encoded as the socket takes them. */
final class BatchExchange extends Exchange {
  private int[] parsedTypes = {};
  private int written;
  private int answered;

  BatchExchange(Request request) {
    super(request);
  }

  @Override
  boolean write(WireBuffer out) {
    while (failure == null && written < request.batchSize()) {
      if (out.size() >= Pipeline.HIGH_WATER) {
        return false;
      }
      try {
        writeElement(request.parameters(written), out);
      } catch (RuntimeException e) {
        fail(e);
      }
    }
    if (failure != null) {
      forceServerError(out);
    }
    return true;
  }

  private void writeElement(Parameters parameters, WireBuffer out) {
    if (written++ == 0 || !parameters.suits(parsedTypes)) {
      parsedTypes = parameters.oids();
      Frontend.parse(out, UNNAMED, request.sql(), parsedTypes);
    }
    Frontend.bind(out, UNNAMED, UNNAMED, parameters, ALL_TEXT);
    Frontend.execute(out, UNNAMED);
  }

  @Override
  boolean isAnswered() {
    return answered == request.batchSize();
  }

  @Override
  void onCommandComplete(CommandTag tag) {
    answered++;
    request.onCommandComplete(tag);
  }

  @Override
  String whereItFailed() {
    return isAnswered() ? "" : " (batch element " + answered + ")";
  }
}
