package dev.penstock.faults;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.Relay;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A pool of one connection behind a relay of its own, and the work that it was given. */
final class Scene implements AutoCloseable {
  final State state;
  final Transport transport;
  final Relay relay = Site.relay();
  final Database db;

  /** The first is the one that a fault must hit. */
  final List<Work> work = new ArrayList<>();

  /** Completes once the fault has struck. */
  final CompletableFuture<Void> struck = new CompletableFuture<>();

  /** What the client waits for until it is in its state. */
  CompletableFuture<?> ready = CompletableFuture.completedFuture(null);

  Scene(State state, Transport transport, String options) {
    this.state = state;
    this.transport = transport;
    String url = Site.server.url(relay.port());
    url = state.isLogin() ? url.replaceFirst("[^/]*$", "gated") : url;
    db = Penstock.builder().url(transport.applyTo(url) + options).maxConnections(1).build();
  }

  void expect(CompletionStage<?> stage, Object expected, Integer... rows) {
    work.add(Work.of(this + " #" + work.size(), stage, expected, rows));
  }

  @Override
  public void close() {
    relay.close(); // first, so that after a failed test nothing is left to wait for
    struck.complete(null);
    db.close();
  }

  @Override
  public String toString() {
    return state + " " + transport;
  }
}
