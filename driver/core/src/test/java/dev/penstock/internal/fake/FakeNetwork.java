package dev.penstock.internal.fake;

import dev.penstock.config.PenstockSessionProperty;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.net.ConnectionSettings;
import dev.penstock.internal.protocol.Pipeline;
import dev.penstock.internal.protocol.SchemaVersion;
import dev.penstock.internal.settings.Configuration;
import dev.penstock.internal.wire.WireBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import jdk.incubator.sql2.AdbaSessionProperty;

/** Connections without sockets, on which nothing happens until the test lets it. */
public final class FakeNetwork implements Connection.Factory {
  public final ManualClock clock = new ManualClock();

  /** The defaults, with a pool of one. Its host is never looked up. */
  public final Configuration configuration =
      Configuration.of(
          Map.of(),
          Map.of(
              AdbaSessionProperty.URL,
              "host=localhost user=nobody",
              PenstockSessionProperty.ENVIRONMENT,
              Map.of()),
          Map.of(),
          1,
          "maxConnections");

  public final ConnectionSettings settings = configuration.standard().connection();

  /** All that were ever made, oldest first. */
  public final List<FakeConnection> connections = new CopyOnWriteArrayList<>();

  /** What each login fails with, while it is set. */
  public PenstockException loginFailure;

  final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final SchemaVersion schemaVersion = new SchemaVersion();

  @Override
  public Connection create(ConnectionSettings wanted, Connection.Owner owner) {
    var connection = new FakeConnection(this, wanted, owner);
    connections.add(connection);
    return connection;
  }

  @Override
  public SchemaVersion schemaVersion() {
    return schemaVersion;
  }

  public Pipeline pipeline(WireBuffer out) {
    return new Pipeline(
        out,
        settings.statementCacheSize(),
        settings.types(),
        schemaVersion,
        settings.pooler(),
        heard -> {});
  }

  public long openConnections() {
    return connections.stream().filter(Connection::isOpen).count();
  }

  /** Lets all happen that takes no time. */
  public void settle() {
    pass(Duration.ZERO);
  }

  public void pass(Duration time) {
    runUntilQuiet();
    clock.advance(time, this::runUntilQuiet);
  }

  private void runUntilQuiet() {
    for (boolean isBusy = true; isBusy; ) {
      for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
        task.run();
      }
      isBusy = connections.stream().filter(FakeConnection::turn).count() > 0 || !tasks.isEmpty();
    }
  }
}
