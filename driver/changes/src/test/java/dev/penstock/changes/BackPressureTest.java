package dev.penstock.changes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.PostgresServer;
import java.util.Iterator;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BackPressureTest extends Fixture {
  /** More than the sockets' buffers take. */
  private static final String FLOOD =
      "insert into fruit select n, repeat('x', 100000) from generate_series(1, 400) n";

  private final CountDownLatch stuck = new CountDownLatch(1);
  private final CountDownLatch release = new CountDownLatch(1);

  private Recorder followAndStick(ChangeFeed followed) throws InterruptedException {
    var recorder = new Recorder();
    recorder.stream =
        own(
            followed.follow(
                transaction -> {
                  stuck.countDown();
                  release.await();
                  recorder.handle(transaction);
                }));
    own(release::countDown);
    stuck.await();
    String blocked =
        "select count(*) from pg_stat_activity where wait_event = 'WalSenderWriteData'";
    await(() -> number(blocked) == 1);
    return recorder;
  }

  @Test
  void aSlowHandlerHoldsTheServerBackBeyondItsTimeoutAndConfirmsNothing() throws Exception {
    create(FRUIT, "fruit");
    run(FLOOD);
    long after = endOfLog();
    ChangeFeed impatient = feedAt(server.url() + "?options=-c%20wal_sender_timeout=2s");
    Recorder recorder = followAndStick(impatient);

    String outlasted =
        "select count(*) from pg_stat_replication where reply_time > backend_start + '4 s'";
    await(() -> number(outlasted) == 1);

    assertThat(confirmed()).isLessThan(after);
    assertThat(impatient.stats().lagBytes()).isPositive();
    release.countDown();
    assertThat(recorder.next().changes()).hasSize(400);
    await(() -> confirmed() >= after && impatient.stats().lagBytes() == 0);
    assertThat(impatient.stats().connected()).isTrue();
    assertThat(impatient.stats().reconnects()).isZero();
  }

  @Test
  void theServerCanShutDownWhileTheHandlerIsStuck() throws Exception {
    use(own(PostgresServer.start(LOGICAL)));
    create(FRUIT, "fruit");
    run(FLOOD);
    Recorder recorder = followAndStick(feed);

    server.stop();

    assertThat(server.log()).contains("database system is shut down");
    server.resume();
    release.countDown();
    assertThat(recorder.next().changes()).hasSize(400);
  }

  @Test
  void aQuietTableDoesNotMakeTheServerKeepItsLog() {
    create(FRUIT + "; create table busy (n int)", "fruit");
    Recorder recorder = follow();

    run("insert into busy select generate_series(1, 10000)");

    long end = endOfLog();
    await(
        () -> {
          run("insert into busy values (0); checkpoint");
          return number("select restart_lsn - '0/0' from pg_replication_slots") >= end;
        });
    assertThat(recorder.seen).isEmpty();
  }

  @Test
  void closingEndsAHandlerInTheMiddleOfALargeTransactionAndKeepsWhatCameBefore() {
    create(FRUIT, "fruit");
    insert(0, 0);
    run(FLOOD);
    var rows = new AtomicInteger();
    ChangeStream stream =
        feed.follow(
            transaction -> {
              for (Iterator<Change> changes = transaction.iterator(); changes.hasNext(); ) {
                changes.next();
                Thread.sleep(rows.incrementAndGet() > 1 ? 500 : 0);
              }
            });
    await(() -> rows.get() > 1);

    stream.close();

    assertThat(stream.ended()).isCompleted();
    assertThat(follow().next().changes()).hasSize(400);
  }
}
