package dev.penstock.internal.net;

import dev.penstock.internal.protocol.SchemaVersion;
import dev.penstock.internal.protocol.auth.ScramKeys;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Makes a pool's connections, and gives them their network threads. Thread-safe. */
public final class SocketConnections implements Connection.Factory {
  final ScramKeys scramKeys = new ScramKeys();
  private final SchemaVersion schemaVersion = new SchemaVersion();
  private final Map<EventLoop, Integer> connections = new HashMap<>();
  private final int limit;

  /** A limit of zero gives each connection a thread of its own. */
  public SocketConnections(int limit) {
    this.limit = limit;
  }

  @Override
  public SchemaVersion schemaVersion() {
    return schemaVersion;
  }

  @Override
  public synchronized Connection create(ConnectionSettings settings, Connection.Owner owner)
      throws IOException {
    EventLoop loop =
        limit == 0 || connections.size() < limit
            ? EventLoop.start(limit > 0)
            : connections.entrySet().stream().min(Map.Entry.comparingByValue()).get().getKey();
    connections.merge(loop, 1, Integer::sum);
    return new SocketConnection(loop, settings, this, owner);
  }

  /** A loop lives as long as it has a connection. */
  synchronized void onClosed(EventLoop loop) {
    if (connections.computeIfPresent(loop, (same, count) -> count > 1 ? count - 1 : null) == null) {
      loop.stop();
    }
  }
}
