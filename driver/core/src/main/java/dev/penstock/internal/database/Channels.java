package dev.penstock.internal.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.api.Listening;
import dev.penstock.api.Notification;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.common.Log;
import dev.penstock.internal.engine.Call;
import dev.penstock.internal.engine.Engine;
import dev.penstock.internal.engine.Lease;
import dev.penstock.internal.engine.Mailbox;
import dev.penstock.internal.sql.Identifiers;
import dev.penstock.internal.sql.Sql;
import dev.penstock.internal.wire.Unicode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The subscriptions of a database, on one connection of their own. Its mailbox owns its state. The
 * connection is open while there is a subscription, and is opened again when it is lost.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
final class Channels {
  /** The server cuts a longer name short, and would then report it under that. */
  private static final int LONGEST_NAME = 63;

  private static final long FIRST_PAUSE_MILLIS = 50;

  private final Mailbox state = new Mailbox(Mailbox.CALLER);
  private final Map<String, List<Subscription>> byChannel = new HashMap<>();
  private final Engine engine;

  private final Mailbox callbacks;
  private @Nullable Lease lease;
  private boolean connecting;
  private int failures;
  private boolean closed;

  Channels(Engine engine) {
    this.engine = engine;
    callbacks = new Mailbox(engine::runBlocking);
  }

  CompletableFuture<Listening> listen(
      String channel, Consumer<Notification> onNotification, Runnable onMissed) {
    PenstockException refusal = engine.refusalOfSession("listen()");
    if (refusal != null) {
      return CompletableFuture.failedFuture(refusal);
    }
    int length = channel.getBytes(UTF_8).length;
    if (length == 0 || length > LONGEST_NAME || !Unicode.fitsCString(channel)) {
      throw new IllegalArgumentException("A channel's name must have 1 to 63 bytes, and no NUL.");
    }
    Subscription subscription =
        new Subscription(
            engine,
            channel,
            onNotification,
            onMissed,
            callbacks,
            ended -> state.execute(() -> remove(ended)));
    state.execute(() -> add(subscription));
    return engine.present(subscription.started);
  }

  private List<Subscription> subscriptionsTo(String channel) {
    return byChannel.getOrDefault(channel, List.of());
  }

  private List<Subscription> all() {
    return byChannel.values().stream().flatMap(List::stream).toList();
  }

  private void add(Subscription subscription) {
    if (closed) {
      subscription.fail(Engine.closedFailure());
      return;
    }
    byChannel.computeIfAbsent(subscription.channel, channel -> new ArrayList<>()).add(subscription);
    if (lease != null) {
      sendListen(lease, subscription);
    } else if (!connecting) {
      connect();
    }
  }

  private void remove(Subscription subscription) {
    List<Subscription> others = byChannel.get(subscription.channel);
    if (others == null || !others.remove(subscription) || !others.isEmpty()) {
      return;
    }
    byChannel.remove(subscription.channel);
    if (lease != null && byChannel.isEmpty()) {
      disconnect();
    } else if (lease != null) {
      lease.submit(
          Call.script(
              Sql.of("UNLISTEN " + Identifiers.quote(subscription.channel)), failure -> {}));
    }
  }

  private void connect() {
    connecting = !byChannel.isEmpty();
    if (connecting) {
      Lease opening = engine.leaseBeyondPool();
      opening.listener(
          new Lease.Listener() {
            @Override
            public void onNotification(Notification notification) {
              state.execute(
                  () ->
                      subscriptionsTo(notification.channel())
                          .forEach(each -> each.offer(notification)));
            }

            @Override
            public void onLost(PenstockException cause) {
              state.execute(() -> onLeaseLost(opening));
            }
          });
      opening.enqueue(
          () -> {
            Throwable failure = opening.loss();
            state.execute(() -> onConnected(opening, failure));
          });
      opening.acquire();
    }
  }

  private void onConnected(Lease opened, @Nullable Throwable failure) {
    if (failure != null) {
      // One that has never listened has a caller who is waiting for an answer.
      all().stream().filter(each -> !each.isStarted()).forEach(each -> each.fail(failure));
      Log.DEFAULT.fine(() -> "Cannot open the listening connection: " + failure.getMessage());
      connectLater();
      return;
    }
    connecting = false;
    lease = opened;
    if (byChannel.isEmpty()) {
      disconnect();
    } else {
      all().forEach(subscription -> sendListen(opened, subscription));
      beatLater(opened);
    }
  }

  /** Doubling up to 6 seconds, and random, so that a restarted server is not met by all at once. */
  private void connectLater() {
    connecting = all().stream().anyMatch(Subscription::isOpen);
    if (connecting) {
      long longest = FIRST_PAUSE_MILLIS << Math.min(failures++, 7);
      long pause = ThreadLocalRandom.current().nextLong(longest / 2, longest);
      engine.clock.after(Duration.ofMillis(pause), () -> state.execute(this::connect));
    }
  }

  private void sendListen(Lease on, Subscription subscription) {
    on.submit(
        Call.script(
            Sql.of("LISTEN " + Identifiers.quote(subscription.channel)),
            failure -> state.execute(() -> onListen(on, subscription, failure))));
  }

  private void onListen(Lease on, Subscription subscription, @Nullable Throwable failure) {
    if (failure == null) {
      failures = 0;
      subscription.onListening();
    } else if (!subscription.isStarted()) {
      subscription.fail(failure);
    } else {
      on.abort(
          Failures.of(Failures.CONNECTION_LOST, "The server refused to listen.", null, failure));
    }
  }

  /** Sends a heartbeat, since an idle socket may be slow to notice a dead server. */
  private void beatLater(Lease on) {
    Duration interval = engine.settings().heartbeat();
    if (!interval.isZero()) {
      engine.clock.after(interval, () -> state.execute(() -> beat(on, interval)));
    }
  }

  private void beat(Lease on, Duration interval) {
    if (lease != on) {
      return;
    }

    Future<?> alarm =
        engine.clock.after(
            interval,
            () ->
                on.abort(Failures.of(Failures.CONNECTION_LOST, "The server missed a heartbeat.")));
    on.submit(
        Call.script(
            Sql.of(""),
            failure -> {
              alarm.cancel(false);
              beatLater(on);
            }));
  }

  private void onLeaseLost(Lease lost) {
    if (lease == lost) {
      lease = null;
      connectLater();
    }
  }

  private void disconnect() {
    if (lease != null) {
      lease.execute(lease::close);
      lease = null;
    }
  }

  void close() {
    state.execute(
        () -> {
          closed = true;
          all().forEach(subscription -> subscription.fail(Engine.closedFailure()));
          byChannel.clear();
          disconnect();
        });
  }
}
