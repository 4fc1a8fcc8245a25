package dev.penstock.internal.fake;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.net.ConnectionSettings;
import dev.penstock.internal.net.NetworkThread;
import dev.penstock.internal.protocol.Backend;
import dev.penstock.internal.protocol.InFlight;
import dev.penstock.internal.protocol.Pipeline;
import dev.penstock.internal.protocol.Request;
import dev.penstock.internal.wire.WireBuffer;
import java.util.function.Consumer;

/** A real pipeline to a {@link FakeServer}. The test's thread stands in for its network thread. */
public final class FakeConnection implements Connection {
  public final FakeServer server = new FakeServer();

  /** While this is set, cancel requests are lost. */
  public boolean ignoresCancel;

  private final WireBuffer out = new WireBuffer();
  private final NetworkThread thread = new NetworkThread(() -> {}, false);
  private final FakeNetwork network;
  private final ConnectionSettings settings;
  private final Owner owner;
  private final Pipeline pipeline;
  private Listener listener = Listener.NOBODY;
  private Request toCancel;
  private boolean closed;

  FakeConnection(FakeNetwork network, ConnectionSettings settings, Owner owner) {
    this.network = network;
    this.settings = settings;
    this.owner = owner;
    pipeline = network.pipeline(out);
  }

  /** One turn of the event loop. Returns whether the server said anything. */
  boolean turn() {
    if (closed) {
      return false;
    }
    pipeline.resumeWriting();
    listener.onProgress();
    pipeline.finishWriting();
    if (toCancel != null && !ignoresCancel && pipeline.inFlight().contains(toCancel)) {
      server.cancel();
    }
    return !closed && server.exchange(out, pipeline);
  }

  @Override
  public void open(Consumer<PenstockException> then) {
    execute(
        () -> {
          PenstockException failure = network.loginFailure;
          if (failure != null) {
            abort(failure);
          }
          then.accept(failure);
        });
  }

  @Override
  public void execute(Runnable task) {
    network.tasks.add(task);
  }

  @Override
  public ConnectionSettings settings() {
    return settings;
  }

  @Override
  public boolean sharesServerWith(Connection other) {
    return true;
  }

  @Override
  public NetworkThread thread() {
    return thread;
  }

  @Override
  public Backend backend() {
    return pipeline.backend();
  }

  @Override
  public InFlight inFlight() {
    return pipeline.inFlight();
  }

  @Override
  public boolean isOpen() {
    return !closed;
  }

  @Override
  public boolean isBusy() {
    return pipeline.isBusy();
  }

  @Override
  public void setListener(Listener listener) {
    this.listener = listener;
  }

  @Override
  public boolean isReady() {
    return !closed && pipeline.isReady() && (toCancel == null || !inFlight().contains(toCancel));
  }

  @Override
  public void send(Request request) {
    pipeline.send(request);
  }

  @Override
  public void sendCopyData(byte[] data) {
    throw new AssertionError("No test here replicates");
  }

  @Override
  public boolean cancel(Request request) {
    toCancel = pipeline.isAlone(request) ? request : toCancel;
    return toCancel == request;
  }

  @Override
  public void cancelUpTo(Request request) {
    toCancel = request;
  }

  @Override
  public void resumeReading() {}

  @Override
  public void flushLater() {}

  @Override
  public void close() {
    abort(Failures.of(Failures.NO_CONNECTION, "The connection was closed."));
  }

  @Override
  public void abort(PenstockException cause) {
    if (!closed) {
      closed = true;
      owner.onClosed(this);
      listener.onLost(cause);
      pipeline.failAll(cause);
      listener.onProgress();
    }
  }
}
