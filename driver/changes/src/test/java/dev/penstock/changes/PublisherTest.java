package dev.penstock.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PublisherTest extends Fixture {
  private final class Reader implements Flow.Subscriber<ChangeBatch> {
    final BlockingQueue<ChangeBatch> batches = new LinkedBlockingQueue<>();
    final CompletableFuture<Void> ended = new CompletableFuture<>();
    Flow.Subscription subscription;

    Reader(ChangeFeed followed) {
      followed.publish().subscribe(this);
      own(subscription::cancel);
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
      subscription = given;
    }

    @Override
    public void onNext(ChangeBatch batch) {
      batches.add(batch);
    }

    @Override
    public void onError(Throwable failure) {
      ended.completeExceptionally(failure);
    }

    @Override
    public void onComplete() {
      ended.complete(null);
    }

    ChangeBatch next() {
      assertThat(batches).as("batches that were not asked for").isEmpty();
      subscription.request(1);
      await(() -> !batches.isEmpty() || ended.isDone());
      ended.getNow(null);
      return batches.remove();
    }

    void cancel() {
      subscription.cancel();
      await(() -> number("select count(*) from pg_replication_slots where active") == 0);
    }
  }

  private static int firstId(ChangeBatch batch) {
    return ((Change.Insert) batch.changes().get(0)).row().as(Fruit.class).id();
  }

  @Test
  void aLargeTransactionComesInBatchesOnDemand() {
    create(FRUIT, "fruit");
    insert(1, 2000);
    run("insert into fruit select n, repeat('x', 200000) from generate_series(3001, 3003) n");
    var reader = new Reader(feed);

    List<ChangeBatch> batches = Stream.generate(reader::next).limit(5).toList();

    assertThat(batches).map(PublisherTest::firstId).containsExactly(1, 1001, 3001, 3002, 3003);
    assertThat(batches).map(ChangeBatch::isFirst).containsExactly(true, false, true, false, false);
    assertThat(batches).map(ChangeBatch::isLast).containsExactly(false, true, false, false, true);
    assertThat(batches.get(0).position()).isEqualTo(batches.get(1).position());
  }

  @Test
  void onlyWholeTransactionsUpToAConfirmedBatchAreForgotten() {
    create(FRUIT, "fruit");
    insert(1, 1);
    insert(2, 1500);
    insert(2000, 2000);
    var reader = new Reader(feed);
    List<ChangeBatch> batches = Stream.generate(reader::next).limit(4).toList();

    batches.get(1).confirm();
    reader.cancel();

    assertThat(firstId(new Reader(feed).next())).isEqualTo(2);
    assertThat(reader.ended).isNotDone();
  }

  @Test
  void aConfirmationCountsAfterAReconnectAndNothingComesTwice() {
    create(FRUIT, "fruit");
    insert(1, 1);
    var reader = new Reader(feed);
    ChangeBatch first = reader.next();

    killWalSenders();
    insert(2, 2);

    ChangeBatch second = reader.next();
    assertThat(firstId(second)).isEqualTo(2);
    assertThat(confirmed()).isLessThan(first.position().lsn());
    first.confirm();
    await(() -> confirmed() >= first.position().lsn());
    assertThat(confirmed()).isLessThan(second.position().lsn());
  }

  @Test
  void theSnapshotComesAgainUntilItIsConfirmed() {
    run(FRUIT);
    feed.createPublication("fruit").join();
    feed.createSlotWithSnapshot().join();
    var careless = new Reader(feed);
    assertThat(careless.next().isSnapshot()).isTrue();
    careless.cancel();

    var reader = new Reader(feed);
    ChangeBatch snapshot = reader.next();
    insert(1, 1);
    snapshot.confirm();

    assertThat(snapshot.isSnapshot() && snapshot.isLast()).isTrue();
    assertThat(firstId(reader.next())).isEqualTo(1);
  }

  @Test
  void failuresReachTheSubscriberWithoutDemand() {
    failure(new Reader(feed).ended, "42704");
    create(FRUIT, "fruit");
    var reader = new Reader(feed);

    reader.subscription.request(0);

    assertThatThrownBy(reader.ended::join).hasCauseInstanceOf(IllegalArgumentException.class);
  }
}
