package dev.penstock.internal.pool;

import dev.penstock.internal.net.EventLoop;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Gives connections their loops. A loop lives as long as it has a connection. Not thread-safe. */
final class NetworkThreads {
  private final Map<EventLoop, Integer> connections = new HashMap<>();
  private final int limit;

  /** A limit of zero gives each connection its own thread. */
  NetworkThreads(int limit) {
    this.limit = limit;
  }

  EventLoop take() throws IOException {
    EventLoop loop =
        limit == 0 || connections.size() < limit
            ? EventLoop.start(limit > 0)
            : connections.entrySet().stream().min(Map.Entry.comparingByValue()).get().getKey();
    connections.merge(loop, 1, Integer::sum);
    return loop;
  }

  void giveBack(EventLoop loop) {
    if (connections.computeIfPresent(loop, (same, count) -> count > 1 ? count - 1 : null) == null) {
      loop.stop();
    }
  }
}
