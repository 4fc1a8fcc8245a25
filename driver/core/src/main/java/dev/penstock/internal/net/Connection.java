package dev.penstock.internal.net;

import dev.penstock.api.Notification;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.protocol.Backend;
import dev.penstock.internal.protocol.InFlight;
import dev.penstock.internal.protocol.Request;
import dev.penstock.internal.protocol.SchemaVersion;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline to one server process. Its network thread, on which {@link #execute} runs tasks, owns
 * all of its state. Other threads may call only the methods that say so.
 */
public interface Connection extends Executor {
  /** Whoever is using the connection. */
  interface Listener {
    /** For a connection that nobody is using. */
    Listener NOBODY = new Listener() {};

    /** Requests may have settled, or room been made. What is sent now joins the next write. */
    default void onProgress() {}

    /** Called before the requests in flight fail. One last onProgress follows them. */
    default void onLost(PenstockException cause) {}

    /** A channel that the connection listens on was notified. */
    default void onNotification(Notification notification) {}
  }

  /** Whoever owns the connection, between its users too. */
  interface Owner {
    void onClosed(Connection connection);

    /** Its server is no longer of the kind that was asked for. Called once. */
    void onWrongKind(Connection connection);
  }

  /** Makes the connections of one pool. */
  interface Factory {
    Connection create(ConnectionSettings settings, Owner owner) throws IOException;

    /** What its connections know in common of changes to the schema. */
    SchemaVersion schemaVersion();
  }

  /** Connects and logs in, and then reports the failure or null. Any thread may call this. */
  void open(Consumer<@Nullable PenstockException> then);

  /** Any thread may ask. */
  ConnectionSettings settings();

  /** Whether both reached the same address. Any thread may ask. */
  boolean sharesServerWith(Connection other);

  /** Any thread may ask. */
  NetworkThread thread();

  /**
   * For a caller who is likely to wait next: the tasks that this adds may run on its own thread.
   */
  default void sendHere(Runnable addTasks) {
    addTasks.run();
  }

  /** For a caller who is about to wait: it may read the answer on its own thread first. */
  default void awaitHere(BooleanSupplier isAnswered) {}

  Backend backend();

  InFlight inFlight();

  boolean isOpen();

  /** Whether the server may be running a caller's statement. */
  boolean isBusy();

  void setListener(Listener listener);

  /** Whether {@link #send} may be called. If not, {@link Listener#onProgress} will follow. */
  boolean isReady();

  void send(Request request);

  /** Writes a CopyData, for a request that has started a COPY in both directions. */
  void sendCopyData(byte[] data);

  /** Asks the server to stop a request. Returns false if that could hit another instead. */
  boolean cancel(Request request);

  /** Asks the server to stop whatever it is running, until this request has been answered. */
  void cancelUpTo(Request request);

  /** To be called when a request that was not ready for a row may have become so. */
  void resumeReading();

  /** To be called when a request that had nothing to write may have more. */
  void flushLater();

  /** Says goodbye to the server. Nothing should be in flight. */
  void close();

  /** Drops the connection, and stops whatever the server is running for it. */
  void abort(PenstockException cause);
}
