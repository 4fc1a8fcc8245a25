package dev.penstock.internal.net;

import dev.penstock.api.Notification;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.protocol.Backend;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Login;
import dev.penstock.internal.protocol.Pipeline;
import dev.penstock.internal.protocol.Request;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.ProtocolViolation;
import dev.penstock.internal.wire.WireBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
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

  private final MessageReader in = new MessageReader();
  private final WireBuffer out = new WireBuffer();
  private final CompletableFuture<Connection> opened = new CompletableFuture<>();
  private final Gathering gathering = new Gathering();
  private final Runnable flush = this::flush;
  private final EventLoop loop;
  private final ConnectionSettings settings;
  private final Consumer<Connection> onClosed;
  private final Pipeline pipeline;
  private final Watchdog watchdog;
  private final SilenceAlarm silence;
  private Listener listener = Listener.NOBODY;
  private @Nullable Dialer dialer;
  private @Nullable Link link;
  private @Nullable Login login;
  private EventLoop.@Nullable Timer loginDeadline;
  private long greetedAt;
  private long roundTripNanos;
  private boolean flushDue;
  private boolean used;
  private boolean closed;

  public Connection(EventLoop loop, ConnectionSettings settings, Consumer<Connection> onClosed) {
    this.loop = loop;
    this.settings = settings;
    this.onClosed = onClosed;
    pipeline =
        new Pipeline(
            out,
            settings.statementCacheSize(),
            settings.types(),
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
          if (!settings.connectTimeout().isZero()) {
            String late = "no login within CONNECT_TIMEOUT, " + settings.connectTimeout();
            loginDeadline =
                loop.schedule(
                    Durations.toNanos(settings.connectTimeout()),
                    () -> die(new SocketTimeoutException(late)));
          }
          onSocketReady();
        });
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

  /** How long the server's first answer took, which is a round trip and then some. */
  public long roundTripNanos() {
    return roundTripNanos;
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
    if (opened.isDone()) {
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
    if (link == null || key == null) {
      onDone.accept(true);
    } else {
      CancelRequest.send(loop, link.address, key, onDone);
    }
  }

  private void onSocketReady() {
    try {
      if (closed) {
        return;
      } else if (link == null) {
        dial();
      } else if (link.isReading()) {
        read(link);
      }
      flushLater();
    } catch (Throwable failure) {
      die(failure);
    }
  }

  private void dial() throws IOException {
    if (dialer == null) {
      dialer = new Dialer(loop, settings.host(), settings.port(), this::onSocketReady);
    }
    link = dialer.poll();
    if (link != null) {
      greetedAt = System.nanoTime();
      login = new Login(out, backend(), settings.user(), settings.password(), settings.startup());
    }
  }

  private int read(Link from) throws IOException {
    int count = from.read(in);
    if (count < 0) {
      throw new EOFException("the server closed it");
    } else if (count > 0) {
      silence.reset();
      if (roundTripNanos == 0) {
        roundTripNanos = System.nanoTime() - greetedAt;
      }
      dispatch(from);
      gathering.onRead(count, pipeline.inFlight());
    }
    return count;
  }

  private void dispatch(Link from) {
    boolean wantsMore = true;
    while (wantsMore && !closed) {
      MessageReader next = pipeline.source(in);
      if (!next.open()) {
        break;
      } else if (login == null) {
        wantsMore = pipeline.receive(next);
      } else if (login.receive(in)) {
        login = null;
        cancelLoginDeadline();
        opened.complete(this);
      }
      if (wantsMore) {
        next.consume();
      }
    }
    if (!closed) {
      from.setReading(wantsMore);
      flushLater();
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
          pipeline.closeIdleSegment();
          watchdog.watch();
          silence.expectReply(pipeline.awaitsServer() && link.isReading());
          write(link);
          loop.pauseBeforeReading(gathering.nextPause(pipeline.inFlight()));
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
    boolean wasOpen = opened.isDone();
    String message = wasOpen ? "Lost the connection to %s: %s" : "Cannot connect to %s: %s";
    shutDown(
        Failures.of(
            wasOpen ? Failures.CONNECTION_LOST : Failures.CANNOT_CONNECT,
            message.formatted(settings, reason),
            null,
            failure),
        false);
  }

  /** The one way in which a connection ends. The first cause stands. */
  private void shutDown(PenstockException cause, boolean reset) {
    if (closed) {
      return;
    }
    closed = true;
    cancelLoginDeadline();
    watchdog.stop();
    silence.reset();
    if (link != null) {
      link.close(reset);
    } else if (dialer != null) {
      dialer.close();
    }
    onClosed.accept(this);
    opened.completeExceptionally(cause);
    listener.onLost(cause);
    pipeline.failAll(cause);
    listener.onProgress();
  }

  private void cancelLoginDeadline() {
    if (loginDeadline != null) {
      loginDeadline.cancel();
    }
  }
}
