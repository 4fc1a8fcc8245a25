package dev.penstock.internal.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.penstock.internal.common.Failures;
import dev.penstock.internal.protocol.Pipeline;
import dev.penstock.internal.protocol.Request;
import org.jspecify.annotations.Nullable;

/** Stops a connection's requests that are cancelled or run too long, and never a neighbour. */
final class Canceller {

  private static final long FIRST_RETRY = MILLISECONDS.toNanos(50);

  private final SocketConnection connection;
  private final Pipeline pipeline;
  private final EventLoop loop;
  private @Nullable Request watched;
  private EventLoop.@Nullable Timer deadline;

  /** The target of the cancel requests under way. */
  private @Nullable Request target;

  /** It timed out behind a request that was given up on and is still running. */
  private @Nullable Request cancelWhenAlone;

  /** Whether all that is in flight may be hit, until the target has been answered. */
  private boolean sparesNone;

  private boolean requestInTransit;

  Canceller(SocketConnection connection, Pipeline pipeline, EventLoop loop) {
    this.connection = connection;
    this.pipeline = pipeline;
    this.loop = loop;
  }

  /** A cancel request hits whatever is running when it lands, so nothing else may be sent. */
  boolean holdsWrites() {
    if (target != null && !requestInTransit && !isAimedAt(target)) {
      target = null;
    }
    return target != null;
  }

  /** Starts the clock of the request that is now running. */
  void watch() {
    if (cancelWhenAlone != null && (cancel(cancelWhenAlone) || !pipeline.isBusy())) {
      cancelWhenAlone = null;
    }
    Request running = pipeline.inFlight().running();
    if (running == watched) {
      return;
    }
    stop();
    watched = running;
    if (running != null && running.timeoutMillis() > 0) {
      deadline = loop.schedule(MILLISECONDS.toNanos(running.timeoutMillis()), this::onTimeout);
    }
  }

  void stop() {
    watched = null;
    if (deadline != null) {
      deadline.cancel();
      deadline = null;
    }
  }

  private void onTimeout() {
    Request late = watched;
    if (late == null || late != pipeline.inFlight().running()) {
      return;
    }
    deadline =
        loop.schedule(
            Request.GRACE.toNanos(),
            () -> {
              if (late == pipeline.inFlight().running()) {
                pipeline.inFlight().giveUpOnRunning();
                connection.flushLater();
              }
            });
    if (pipeline.inFlight().runningNeedsCancel() && !cancel(late)) {
      cancelWhenAlone = late;
    }
  }

  /** Returns false if other work is in flight, which the cancel request could hit instead. */
  boolean cancel(Request request) {
    if (!pipeline.isAlone(request)) {
      return false;
    }
    aim(request, false);
    return true;
  }

  void cancelUpTo(Request request) {
    if (pipeline.inFlight().contains(request)) {
      aim(request, true);
    }
  }

  private void aim(Request request, boolean atAll) {
    if (target != request) {
      target = request;
      sparesNone = atAll;
      pipeline.interrupt(request);
      connection.flushLater();
      sendCancel(request, FIRST_RETRY);
    }
  }

  private boolean isAimedAt(Request request) {
    return target == request
        && (sparesNone ? pipeline.inFlight().contains(request) : pipeline.isAlone(request));
  }

  // The server ignores a request that lands before the statement starts, hence the retries.
  private void sendCancel(Request request, long retry) {
    if (!connection.isOpen() || !isAimedAt(request)) {
      return;
    } else if (requestInTransit) {
      loop.schedule(retry, () -> sendCancel(request, retry));
      return;
    }
    requestInTransit = true;
    connection.sendCancel(
        spent -> {
          requestInTransit = false;
          if (spent) {
            loop.schedule(retry, () -> sendCancel(request, 2 * retry));
            connection.flushLater();
          } else {
            connection.abort(
                Failures.of(
                    Failures.CONNECTION_LOST,
                    "The connection was closed: a cancel request went unanswered, and could have"
                        + " hit a later statement."));
          }
        });
  }
}
