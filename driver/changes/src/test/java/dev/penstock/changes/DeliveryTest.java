package dev.penstock.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.error.PenstockException;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeliveryTest extends Fixture {
  @Test
  void everyKindOfChangeComesInItsTransaction() {
    create(FRUIT + "; create table other (id int)", "fruit");
    Recorder recorder = follow();
    Instant before = db.sql("select now()").one(Instant.class).join();

    run("begin; insert into fruit values (9, 'rolled back'); rollback");
    run("insert into other values (1)");
    run(
        """
        insert into fruit values (1, 'pear'), (2, null);
        update fruit set name = 'plum' where id = 1;
        update fruit set id = 3 where id = 2;
        select pg_logical_emit_message(true, 'outbox', 'größe');
        delete from fruit where id = 1;
        truncate fruit""");

    Recorder.Seen seen = recorder.next();
    assertThat(seen.described())
        .containsExactly(
            "insert fruit {id=1, name=pear}",
            "insert fruit {id=2, name=null}",
            "update {id=1} to {id=1, name=plum}",
            "update {id=2} to {id=3, name=null}",
            "message outbox größe true",
            "delete {id=1}",
            "truncate [public.fruit]");
    assertThat(seen.isSnapshot()).isFalse();
    assertThat(seen.time()).isBetween(before, db.sql("select now()").one(Instant.class).join());
    assertThat(seen.changes().toString()).doesNotContain("pear", "größe");
  }

  @Test
  void transactionsComeInCommitOrder() {
    create(FRUIT, "fruit");
    db.transactionBlocking(
        first -> {
          first.sql("insert into fruit values (1, 'begun first')").count().join();
          insert(2, 2);
          return true;
        });

    Recorder recorder = follow();
    Recorder.Seen earlier = recorder.next();
    Recorder.Seen later = recorder.next();

    assertThat(earlier.onlyRow().as(Fruit.class).id()).isEqualTo(2);
    assertThat(later.onlyRow().as(Fruit.class).id()).isEqualTo(1);
    assertThat(earlier.position().toString()).isLessThan(later.position().toString());
  }

  @Test
  void aStoredPositionSkipsExactlyWhatCameUpToIt() {
    run(FRUIT);
    feed.createPublication("fruit").join();
    feed.createSlot().join();
    run(
        "select pg_copy_logical_replication_slot('feed', 'copy' || n) from generate_series(0, 2) n");
    insert(1, 1);
    run("begin; select pg_logical_emit_message(false, 'p', 'alone'); rollback");
    insert(2, 2);
    insert(3, 3);
    Recorder all = follow();
    List<Recorder.Seen> seen = Stream.generate(all::next).limit(4).toList();
    assertThat(seen.get(1).described()).containsExactly("message p alone false");

    for (int i = 0; i < 3; i++) {
      ChangePosition stored = ChangePosition.parse(seen.get(i).position().toString());
      Recorder rest = follow(ChangeFeed.of(db, "copy" + i, "feed"), stored);

      assertThat(rest.next().position()).isEqualTo(seen.get(i + 1).position());
    }
  }

  @Test
  void whatWasHandledBeforeACloseDoesNotComeAgain() {
    create(FRUIT, "fruit");
    for (int id = 1; id <= 5; id++) {
      Recorder recorder = follow();
      insert(id, id);

      assertThat(recorder.nextId()).isEqualTo(id);
      recorder.stream.close();
      assertThat(recorder.stream.ended()).isCompleted();
      assertThat(number("select count(*) from pg_replication_slots where active")).isZero();
    }
    assertThat(feed.stats().connected()).isFalse();
  }

  @Test
  void aHandlerThatThrowsEndsTheStreamAndConfirmsOnlyWhatCameBefore() {
    create(FRUIT, "fruit");
    insert(1, 1);
    insert(2, 2);
    // It looks like a failure of the stream's own, but a second try could repeat the handler's
    // work.
    var thrown = new PenstockException("lost", null, "08006", null, Map.of(), true);
    var calls = new AtomicInteger();

    ChangeStream stream =
        feed.follow(
            transaction -> {
              if (calls.incrementAndGet() == 2) {
                throw thrown;
              }
            });

    assertThat(failure(stream.ended(), "08006")).isSameAs(thrown);
    assertThat(follow().nextId()).isEqualTo(2);
  }

  @Test
  void aTransactionCanBeReadOnceAndOnlyInItsHandler() {
    create(FRUIT, "fruit");
    insert(1, 3);
    var escaped = new CompletableFuture<Iterator<Change>>();
    var second = new AtomicReference<Throwable>();
    ChangeStream stream =
        feed.follow(
            transaction -> {
              Iterator<Change> changes = transaction.iterator();
              second.set(catchThrowable(transaction::iterator));
              escaped.complete(changes);
            });

    Iterator<Change> changes = escaped.join();
    stream.close();

    assertThat(second.get()).hasMessageContaining("only once");
    assertThatThrownBy(changes::next).hasMessageContaining("The handler has returned");
  }

  @Test
  void aHandlerCanCloseItsOwnStreamAndUseAPoolOfOne() {
    create(FRUIT, "fruit");
    Database small = own(Penstock.builder().url(server.url()).maxConnections(1).build());
    var self = new CompletableFuture<ChangeStream>();
    var count = new AtomicLong();
    self.complete(
        ChangeFeed.of(small, "feed")
            .follow(
                transaction -> {
                  count.set(small.sql("select count(*) from fruit").one(Long.class).join());
                  self.join().close();
                }));
    insert(1, 1);

    self.join().ended().join();
    insert(2, 2);

    assertThat(count).hasValue(1);
    assertThat(follow().nextId()).isEqualTo(2);
  }

  @Test
  void closingTheDatabaseEndsItsStreamsAndLeavesNoConnection() {
    create(FRUIT, "fruit");
    Database other = Penstock.connect(server.url() + "?application_name=closing");
    ChangeFeed closing = ChangeFeed.of(other, "feed");
    ChangeStream stream = closing.follow(transaction -> {});
    stream.started().join();
    closing.follow(transaction -> {}).close();

    other.close();

    failure(stream.ended(), "08003");
    failure(closing.follow(transaction -> {}).started(), "08003");
    failure(closing.dropSlot(), "08003");
    await(
        () ->
            number("select count(*) from pg_stat_activity where application_name = 'closing'")
                == 0);
  }

  @Test
  void aPositionIsOnlyItsOwnText() {
    var position = new ChangePosition(-2, 3, 1L << 40);

    assertThat(ChangePosition.parse(position.toString())).isEqualTo(position);
    assertThatThrownBy(() -> ChangePosition.parse("0/16B3748"))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
