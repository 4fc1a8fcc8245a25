package dev.penstock.internal.protocol;

import dev.penstock.internal.wire.MessageReader;
import java.util.ArrayDeque;
import java.util.List;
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
    return !isEmpty() && !exchanges.stream().allMatch(Exchange::isInternal);
  }

  boolean isAlone(Request request) {
    return exchanges.stream().allMatch(other -> other.request == request || other.isInternal())
        && exchanges.stream().anyMatch(other -> other.request == request);
  }

  /** Oldest first, without the driver's own. */
  public List<Request> requests() {
    return exchanges.stream().filter(each -> !each.isInternal()).map(each -> each.request).toList();
  }

  public boolean contains(Request request) {
    return exchanges.stream().anyMatch(each -> each.request == request);
  }

  /** The oldest request that somebody is waiting for. */
  public @Nullable Request running() {
    Exchange exchange = oldestAwaited();
    return exchange == null ? null : exchange.request;
  }

  private @Nullable Exchange oldestAwaited() {
    Exchange oldest = exchanges.peek();
    if (oldest == null || isAwaited(oldest)) {
      return oldest;
    }
    for (Exchange each : exchanges) {
      if (isAwaited(each)) {
        return each;
      }
    }
    return null;
  }

  private static boolean isAwaited(Exchange exchange) {
    return !exchange.overdue && !exchange.isInternal();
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
