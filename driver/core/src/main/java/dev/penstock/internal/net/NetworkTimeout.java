package dev.penstock.internal.net;

import dev.penstock.internal.common.Durations;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rings when the server stays silent too long while a reply is due. */
final class NetworkTimeout {
  private final EventLoop loop;
  private final Duration limit;
  private final Consumer<Throwable> onSilence;
  private EventLoop.@Nullable Timer timer;

  /** A limit of zero never rings. */
  NetworkTimeout(EventLoop loop, Duration limit, Consumer<Throwable> onSilence) {
    this.loop = loop;
    this.limit = limit;
    this.onSilence = onSilence;
  }

  /** Starts the clock if a reply is due and it is not running; stops it if none is. */
  void expectReply(boolean due) {
    if (!due) {
      reset();
    } else if (timer == null && !limit.isZero()) {
      timer = loop.schedule(Durations.toNanos(limit), this::ring);
    }
  }

  /** Stops the clock, until the next {@link #expectReply}. */
  void reset() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }

  private void ring() {
    onSilence.accept(new SocketTimeoutException("no answer within NETWORK_TIMEOUT, " + limit));
  }
}
