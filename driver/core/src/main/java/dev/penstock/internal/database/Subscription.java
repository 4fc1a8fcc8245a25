package dev.penstock.internal.database;

import dev.penstock.api.Listening;
import dev.penstock.api.Notification;
import dev.penstock.internal.common.Log;
import dev.penstock.internal.engine.Engine;
import dev.penstock.internal.engine.Mailbox;
import dev.penstock.internal.engine.Stage;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** One listener on one channel. Its callbacks run in a mailbox that all subscriptions share. */
@SuppressWarnings("FutureReturnValueIgnored") // the callback here does not throw
final class Subscription implements Listening {
  /** A listener that falls further behind is told that it has missed notifications. */
  private static final int MOST_BYTES_WAITING = 16 << 20;

  private static final int OVERHEAD = 128;

  final String channel;
  final Stage<Listening> started;
  private final Engine engine;
  private final Consumer<Notification> onNotification;
  private final Runnable onMissed;
  private final Mailbox callbacks;
  private final Consumer<Subscription> onClose;
  private final AtomicInteger waiting = new AtomicInteger();
  private final AtomicBoolean missedDue = new AtomicBoolean();
  private volatile boolean closed;
  private boolean hasListened;

  Subscription(
      Engine engine,
      String channel,
      Consumer<Notification> onNotification,
      Runnable onMissed,
      Mailbox callbacks,
      Consumer<Subscription> onClose) {
    this.engine = engine;
    this.channel = channel;
    this.onNotification = Objects.requireNonNull(onNotification, "onNotification");
    this.onMissed = Objects.requireNonNull(onMissed, "onMissed");
    this.callbacks = callbacks;
    this.onClose = onClose;
    started = new Stage<>(engine);
    started.whenComplete(
        (handle, failure) -> {
          if (failure != null) {
            close();
          }
        });
  }

  boolean isStarted() {
    return hasListened;
  }

  boolean isOpen() {
    return !closed;
  }

  /** The server listens, for the first time or again. */
  void onListening() {
    if (hasListened) {
      reportMissed();
    } else {
      hasListened = true;
      engine.dispatch(() -> started.complete(this));
    }
  }

  void fail(Throwable failure) {
    close();
    engine.dispatch(() -> started.completeExceptionally(failure));
  }

  void offer(Notification notification) {
    if (waiting.get() >= MOST_BYTES_WAITING) {
      reportMissed();
      return;
    }
    int size = OVERHEAD + notification.payload().length();
    waiting.addAndGet(size);
    callbacks.execute(
        () -> {
          waiting.addAndGet(-size);
          call(() -> onNotification.accept(notification));
        });
  }

  private void reportMissed() {
    if (missedDue.compareAndSet(false, true)) {
      callbacks.execute(
          () -> {
            missedDue.set(false);
            call(onMissed);
          });
    }
  }

  private void call(Runnable callback) {
    if (!closed) {
      Log.guard(Log.DEFAULT, "A listener on " + channel, callback);
    }
  }

  @Override
  public void close() {
    closed = true;
    onClose.accept(this);
  }
}
