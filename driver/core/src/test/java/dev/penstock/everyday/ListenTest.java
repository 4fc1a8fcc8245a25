package dev.penstock.everyday;

import static dev.penstock.config.PenstockSessionProperty.APPLICATION_NAME;
import static dev.penstock.config.PenstockSessionProperty.HEARTBEAT;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.settle;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.penstock.api.Database;
import dev.penstock.api.Listening;
import dev.penstock.api.Notification;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListenTest extends Fixture {
  private static final String MISSED = "(missed)";

  private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();

  @Test
  void aNotificationSentRightAfterListeningArrivesWhole() {
    var received = new CompletableFuture<Notification>();
    await(db.listen("news", received::complete, () -> heard.add(MISSED)));
    int sender =
        await(db.sql("select pg_backend_pid() from pg_notify('news', 'é😀')").one(int.class));
    assertThat(await(received)).isEqualTo(new Notification("news", "é😀", sender));
    assertThat(heard).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"MixedCase", "two words", "a\"; select 1; --", "it's", "größe", "*", "select"})
  void aChannelsNameIsTakenExactly(String channel) {
    listen(db, channel);
    send("mixedcase", "wrong");
    send(channel, "right");
    assertHeard("right");
  }

  @Test
  void aNameThatTheServerWouldCutOrRefuseFailsAlone() {
    listen(db, "news");
    for (String channel : List.of("", "é".repeat(32), "a\0b")) {
      assertThat(catchThrowable(() -> db.listen(channel, n -> {}, () -> {}).join()))
          .as(channel)
          .isNotNull();
    }
    send("news", "still here");
    assertHeard("still here");
  }

  @Test
  void onlyCommittedNotificationsArriveAndInOrder() {
    listen(db, "news");
    settle(db.script("notify news, 'undone'; select 1 / 0"));
    await(db.sql("notify news").count());
    await(db.sql("select pg_notify('news', n::text) from generate_series(1, 2000) n").count());
    assertHeard("");
    assertHeard(IntStream.rangeClosed(1, 2000).mapToObj(Integer::toString).toArray(String[]::new));
  }

  @Test
  void allChannelsShareOneConnectionBeyondThePools() {
    Database named = open(builder().maxConnections(1).property(APPLICATION_NAME, "ears"));
    CompletableFuture<Void> holder = borrow(named);
    listen(named, "a");
    listen(named, "b");
    assertThat(observer.backends("application_name = 'ears'")).hasSize(2);
    send("a", "1");
    send("b", "2");
    assertHeard("1", "2");
    holder.complete(null);
  }

  @Test
  void closingOneSubscriptionLeavesAnotherOnTheSameChannel() {
    Listening first = listen(db, "news");
    Listening second = listen(db, "news");
    send("news", "both");
    assertHeard("both", "both");

    first.close();
    first.close();
    send("news", "second");
    assertHeard("second");

    second.close();
    listen(db, "news");
    send("news", "third");
    assertHeard("third");
  }

  @Test
  void noCallbackStartsAfterCloseEvenFromWithinOne() {
    var handle = new CompletableFuture<Listening>();
    Consumer<Notification> once =
        notification -> {
          heard.add(notification.payload());
          await(handle).close();
        };
    handle.complete(await(db.listen("news", once, () -> {})));
    listen(db, "end");
    await(db.script("notify news, '1'; notify news, '2'; notify \"end\", 'end'"));
    assertHeard("1", "end");
  }

  @Test
  void callbacksRunOneAtATimeAndMayBlockOrThrow() {
    var running = new AtomicInteger();
    Consumer<Notification> callback =
        notification -> {
          int atOnce = running.incrementAndGet();
          db.sql("select pg_sleep(0.01)").count().join();
          heard.add(notification.payload() + atOnce);
          running.decrementAndGet();
          throw new IllegalStateException("callback");
        };
    await(db.listen("a", callback, () -> {}));
    await(db.listen("b", callback, () -> {}));
    await(db.script("notify a, 'x'; notify b, 'y'; notify a, 'z'"));
    assertHeard("x1", "y1", "z1");
  }

  @Test
  void afterALostConnectionEveryChannelIsResumedAndToldOnce() {
    Relay relay = relay(Duration.ZERO);
    Database far = open(builder(relay));
    listen(far, "a");
    listen(far, "B");
    listen(far, "closed").close();
    for (int round = 0; round < 2; round++) {
      relay.cut();
      assertHeard(MISSED, MISSED);
      send("closed", "0");
      send("a", "1");
      send("B", "2");
      assertHeard("1", "2");
    }
  }

  @Test
  void itKeepsTryingWhileTheServerRefusesLogins() {
    observer.run("drop role if exists hearer; create role hearer login password 'ears'");
    Relay relay = relay(Duration.ZERO);
    listen(open(builder(relay).user("hearer").password("ears")), "news");
    observer.run("alter role hearer nologin");
    long before = relay.roundTrips();
    relay.cut();
    eventually(() -> assertThat(relay.roundTrips()).isGreaterThan(before + 4));
    assertThat(heard).isEmpty();

    observer.run("alter role hearer login");
    assertHeard(MISSED);
    send("news", "back");
    assertHeard("back");
  }

  @Test
  void theHeartbeatNoticesASilentLink() {
    Relay relay = relay(Duration.ZERO);
    listen(open(builder(relay).property(HEARTBEAT, ofSeconds(1))), "news");
    relay.silence(true);
    long before = relay.roundTrips();
    // One is the heartbeat, and the next can only be a new connection.
    eventually(() -> assertThat(relay.roundTrips()).isGreaterThan(before + 1));
    relay.silence(false);

    assertHeard(MISSED);
    send("news", "back");
    assertHeard("back");
  }

  @Test
  void closingTheDatabaseInACallbackDoesNotHang() {
    Database own = open(builder());
    Consumer<Notification> closer =
        notification -> {
          own.close();
          heard.add("closed");
        };
    await(own.listen("news", closer, () -> heard.add(MISSED)));
    send("news", "");
    assertHeard("closed");
  }

  private Listening listen(Database database, String channel) {
    return await(database.listen(channel, n -> heard.add(n.payload()), () -> heard.add(MISSED)));
  }

  private void send(String channel, String payload) {
    await(single.sql("select pg_notify($1, $2)", channel, payload).count());
  }

  private void assertHeard(String... expected) {
    eventually(() -> assertThat(heard.size()).isGreaterThanOrEqualTo(expected.length));
    assertThat(Stream.generate(heard::remove).limit(expected.length)).containsExactly(expected);
  }
}
