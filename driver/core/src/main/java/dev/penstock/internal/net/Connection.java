package dev.penstock.internal.net;

import dev.penstock.api.Notification;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.protocol.Backend;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Pipeline;
import dev.penstock.internal.protocol.Request;
import dev.penstock.internal.protocol.SchemaVersion;
import dev.penstock.internal.protocol.ScramKeys;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.ProtocolViolation;
import dev.penstock.internal.wire.WireBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline on a socket. Its loop's thread owns all of its state, and is the only one that may
 * call it.
 */
public final class Connection {

  /** Whoever is using the connection. */
  public interface Listener {
    /** For a connection that nobody is using. */
    Listener NOBODY = new Listener() {};

    /** Requests may have settled, or room been made. What is sent now joins the next write. */
    default void onProgress() {}

    /** Called once, before the requests in flight fail. One last onProgress follows them. */
    default void onLost(PenstockException cause) {}

    /** A channel that the connection listens on was notified. */
    default void onNotification(Notification notification) {}
  }

  /** Whoever owns the connection, between its users too. */
  public interface Keeper {
    ScramKeys scramKeys();

    SchemaVersion schemaVersion();

    void onClosed(Connection connection);

    /** Its server is no longer of the kind that was asked for. Called once. */
    void onWrongKind(Connection connection);
  }

  private final WireBuffer out = new WireBuffer();
  private final CompletableFuture<Connection> opened = new CompletableFuture<>();
  private final Gathering gathering = new Gathering();
  private final Runnable flush = this::flush;
  private final EventLoop loop;
  private final ConnectionSettings settings;
  private final Keeper keeper;
  private final Pipeline pipeline;
  private final Watchdog watchdog;
  private final SilenceAlarm silence;
  private Listener listener = Listener.NOBODY;
  private MessageReader in = new MessageReader();
  private @Nullable Connector connector;
  private @Nullable Link link;
  private volatile @Nullable Endpoint endpoint;
  private HostKind kind = HostKind.ANY;
  private long roundTripNanos;
  private boolean flushDue;
  private boolean used;
  private boolean closed;

  public Connection(EventLoop loop, ConnectionSettings settings, Keeper keeper) {
    this.loop = loop;
    this.settings = settings;
    this.keeper = keeper;
    pipeline =
        new Pipeline(
            out,
            settings.statementCacheSize(),
            settings.types(),
            keeper.schemaVersion(),
            settings.pooler(),
            settings.takesTurns(),
            notification -> listener.onNotification(notification));
    watchdog = new Watchdog(this, pipeline, loop);
    silence = new SilenceAlarm(loop, settings.networkTimeout(), this::die);
  }

  /** Connects and logs in. Any thread may call this, and {@link #loop} and {@link #settings}. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void open(Runnable onOpen, Consumer<Throwable> onFailure) {
    opened.whenComplete(
        (self, failure) -> {
          if (failure == null) {
            onOpen.run();
          } else {
            onFailure.accept(failure);
          }
        });
    loop.execute(
        () -> {
          if (!closed) {
            connector =
                new Connector(
                    loop, settings, backend(), keeper.scramKeys(), this::onOpened, this::die);
            connector.next();
          }
        });
  }

  private void onOpened(Attempt attempt, HostKind foundAs) {
    connector = null;
    link = attempt.link();
    in = attempt.in;
    endpoint = attempt.endpoint();
    kind = foundAs;
    roundTripNanos = attempt.roundTripNanos();
    link.onReady(this::onSocketReady);
    link.setReading(false);
    opened.complete(this);
    resumeReading(); // more may have come with the end of the login
  }

  public EventLoop loop() {
    return loop;
  }

  public ConnectionSettings settings() {
    return settings;
  }

  public Backend backend() {
    return pipeline.backend();
  }

  /** Roughly how long a round trip to the server takes. */
  public long roundTripNanos() {
    return roundTripNanos;
  }

  /** Whether both reached the same address. Any thread may call this. */
  public boolean sharesServerWith(Connection other) {
    Endpoint mine = endpoint;
    Endpoint theirs = other.endpoint;
    return mine != null && theirs != null && mine.address().equals(theirs.address());
  }

  public boolean isOpen() {
    return !closed;
  }

  /** Whether the server may be running a statement. */
  public boolean isBusy() {
    return pipeline.isBusy();
  }

  public boolean mayBeInTransaction() {
    return pipeline.mayBeInTransaction();
  }

  /** Whether anything was sent since the listener was set. */
  public boolean wasUsed() {
    return used;
  }

  public void setListener(Listener listener) {
    this.listener = listener;
    used = false;
  }

  /** Whether {@link #send} may be called. If not, {@link Listener#onProgress} will follow. */
  public boolean isReady() {
    return !closed && pipeline.isReady() && !watchdog.holdsWrites();
  }

  public void send(Request request) {
    used = true;
    try {
      pipeline.send(request);
    } catch (Throwable failure) {
      // Half a message may be in the buffer, and none of it may leave.
      die(failure);
    }
    flushLater();
  }

  /** Asks the server to stop a request. Returns false if that could hit another instead. */
  public boolean cancel(Request request) {
    return !closed && watchdog.cancel(request);
  }

  /** To be called when a request that was not ready for a row may have become so. */
  public void resumeReading() {
    if (!closed && link != null && !link.isReading()) {
      try {
        dispatch(link);
      } catch (Throwable failure) {
        die(failure);
      }
    }
  }

  /** Says goodbye to the server. Nothing should be in flight. */
  public void close() {
    if (link != null && !closed) {
      Frontend.terminate(out);
      flush();
    }
    shutDown(Failures.of(Failures.NO_CONNECTION, "The connection was closed."), false);
  }

  /** Drops the connection, and stops whatever the server is running for it. */
  public void abort(PenstockException cause) {
    boolean busy = !closed && isBusy();
    if (busy) {
      sendCancel(spent -> {}); // it leaves in a later turn, after the reset
    }
    shutDown(cause, busy);
  }

  void sendCancel(Consumer<Boolean> onDone) {
    byte[] key = backend().cancelKey();
    Endpoint server = endpoint;
    if (server == null || key == null) {
      onDone.accept(true);
    } else {
      CancelRequest.send(loop, server, key, settings.route().cancelTimeout(), onDone);
    }
  }

  private void onSocketReady() {
    try {
      if (closed || link == null) {
        return;
      } else if (link.isReading()) {
        read(link);
      }
      flushLater();
    } catch (Throwable failure) {
      die(failure);
    }
  }

  private int read(Link from) throws IOException {
    int count = from.read(in);
    if (count < 0) {
      throw new EOFException("the server closed it");
    } else if (count > 0) {
      silence.reset();

      dispatch(from);
      gathering.onRead(count, pipeline.inFlight().size());
    }
    return count;
  }

  private void dispatch(Link from) {
    boolean wantsMore = true;
    while (wantsMore && !closed) {
      MessageReader next = pipeline.source(in);
      if (!next.open()) {
        break;
      }
      if (next.type() == 'Z' && kind != HostKind.ANY) {
        checkKind(); // before a failure is reported, so that a retry goes elsewhere
      }
      wantsMore = pipeline.receive(next);
      if (wantsMore) {
        next.consume();
      }
    }
    if (!closed) {
      in.trim();
      from.setReading(wantsMore);
      flushLater();
    }
  }

  private void checkKind() {
    boolean demotedUnseen =
        settings.pooler() != null && kind.wantsWrites() && backend().hasRefusedWrite();
    if (demotedUnseen || kind.objection(backend()) != null) {
      kind = HostKind.ANY;
      keeper.onWrongKind(this);
    }
  }

  /** To be called when a request that had nothing to write may have more. */
  public void flushLater() {
    if (!flushDue) {
      flushDue = true;
      loop.flushLater(flush);
    }
  }

  private void flush() {
    try {
      if (!closed && link != null) {
        pipeline.resumeWriting();
        listener.onProgress();
        flushDue = false;
        if (!closed) {
          pipeline.finishWriting();
          watchdog.watch();
          silence.expectReply(pipeline.awaitsServer() && link.isReading());
          write(link);
          loop.pauseBeforeReading(gathering.nextPause(pipeline.inFlight().size()));
          loop.spinBeforeSleeping(settings.spinNanos());
        }
      } else {
        flushDue = false;
      }
    } catch (Throwable failure) {
      die(failure);
    }
  }

  private void write(Link to) throws IOException {
    boolean wasReady = pipeline.isReady();
    boolean wasBlocked = to.isWriteBlocked();
    try {
      if (to.write(out) > 0) {
        if (wasBlocked) {
          silence.reset(); // a server that takes a long upload is not silent
        }
        if (wasBlocked || !wasReady) {
          flushLater(); // there is room now for whatever was held back
        }
      }
    } catch (IOException e) {
      // The server's last words say more than a broken pipe.
      while (!closed && to.isReading() && read(to) > 0) {}
      throw e;
    }
  }

  private void die(Throwable failure) {
    if (failure instanceof PenstockException reported) {
      shutDown(reported, false);
      return;
    }
    String reason = failure instanceof IOException ? failure.getMessage() : failure.toString();
    if (failure instanceof ProtocolViolation) {
      reason = "it sent " + failure.getMessage() + ". Is it a PostgreSQL server?";
    }
    Endpoint server = endpoint;
    String message =
        "Lost the connection to %s/%s: %s"
            .formatted(server == null ? "" : server.host(), settings.database(), reason);
    shutDown(Failures.of(Failures.CONNECTION_LOST, message, null, failure), false);
  }

  /** The one way in which a connection ends. The first cause stands. */
  private void shutDown(PenstockException cause, boolean reset) {
    if (closed) {
      return;
    }
    closed = true;
    watchdog.stop();
    silence.reset();
    if (link != null) {
      link.close(reset);
    } else if (connector != null) {
      connector.close();
    }
    keeper.onClosed(this);
    opened.completeExceptionally(cause);
    listener.onLost(cause);
    pipeline.failAll(cause);
    listener.onProgress();
  }
}
