package dev.penstock.internal.protocol;

import dev.penstock.internal.sql.CommandTag;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.Objects;

/** The next page of a portal. */
final class FetchExchange extends Exchange {
  private final Portal portal;
  private boolean answered;

  FetchExchange(Request request) {
    super(request);
    portal = Objects.requireNonNull(request.portal());
  }

  @Override
  boolean write(WireBuffer out) {
    Frontend.execute(out, portal.nameBytes, portal.pageSize);
    return true;
  }

  @Override
  boolean isAnswered() {
    return answered;
  }

  @Override
  boolean isQuery() {
    return true;
  }

  @Override
  boolean onRow(MessageReader in) {
    return deliverRow(portal.columns, in);
  }

  @Override
  void onCommandComplete(CommandTag tag) {
    answered = true;
    request.onCommandComplete(tag);
  }
}
