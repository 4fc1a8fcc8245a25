package dev.penstock.internal.protocol;

import dev.penstock.internal.wire.MessageReader;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The exchanges that have been sent and not yet settled, oldest first. */
public final class InFlight {
  private final ArrayDeque<Exchange> exchanges = new ArrayDeque<>();

  InFlight() {}

  public int size() {
    return exchanges.size();
  }

  boolean isEmpty() {
    return exchanges.isEmpty();
  }

  void add(Exchange exchange) {
    exchanges.add(exchange);
  }

  @Nullable Exchange peek() {
    return exchanges.peek();
  }

  Exchange remove() {
    return exchanges.remove();
  }

  boolean isBusy() {
    return !isEmpty() && !exchanges.stream().allMatch(InFlight::isPlumbing);
  }

  boolean isAlone(Request request) {
    return exchanges.stream().allMatch(other -> other.request == request || isPlumbing(other))
        && exchanges.stream().anyMatch(other -> other.request == request);
  }

  /** The oldest request that somebody is waiting for. */
  public @Nullable Request running() {
    Exchange exchange = oldestAwaited();
    return exchange == null ? null : exchange.request;
  }

  private @Nullable Exchange oldestAwaited() {
    Exchange oldest = exchanges.peek();
    return oldest == null || isAwaited(oldest)
        ? oldest
        : exchanges.stream().filter(InFlight::isAwaited).findFirst().orElse(null);
  }

  private static boolean isAwaited(Exchange exchange) {
    return !exchange.overdue && !isPlumbing(exchange);
  }

  private static boolean isPlumbing(Exchange exchange) {
    return exchange instanceof SyncExchange
        || exchange instanceof SettingsExchange
        || exchange instanceof FloatDigitsExchange
        || exchange.request.scope() == Request.Scope.BEGIN;
  }

  /** Whether the running request has a timeout that only a cancel request can enforce. */
  public boolean runningNeedsCancel() {
    Exchange exchange = oldestAwaited();
    return exchange != null && exchange.needsCancel();
  }

  /** Stops waiting for the running request. Its replies are still read when they come. */
  public void giveUpOnRunning() {
    Exchange exchange = oldestAwaited();
    if (exchange != null) {
      exchange.overdue = true;
      exchange.request.onOverdue();
    }
  }

  boolean mayBringNewTypes() {
    return exchanges.stream().anyMatch(Exchange::mayBringNewTypes);
  }

  /** Whom a reply belongs to. */
  Exchange oldest(MessageReader in) {
    Exchange exchange = exchanges.peek();
    if (exchange == null) {
      throw in.unexpected();
    }
    return exchange;
  }
}
