package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Row;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Features that are right by themselves, and could be wrong together. */
class InterplayTest extends Fixture {
  enum Mood {
    CALM
  }

  record Price(int euros) {}

  @Test
  void aStaleStatementDoesNotDisplaceOneThatWaitsToBeDescribed() {
    Database far = open(builder(relay(ofMillis(50))).maxConnections(1));
    await(far.sql("select * from t").count());
    observer.run("alter table t add extra int");
    insert(db, 1).join();

    // From a callback, so that all three are sent in one turn.
    var all =
        far.sql("select 0")
            .count()
            .thenCompose(
                none -> {
                  var first = far.sql("select 40").one(Integer.class);
                  var stale = far.sql("select * from t").one(Row::columns);
                  var described = far.sql("select $1::text", Mood.CALM).one(String.class);
                  return CompletableFuture.allOf(first, stale, described)
                      .thenApply(
                          done -> List.of(first.join(), stale.join().size(), described.join()));
                });

    assertThat(await(all)).isEqualTo(List.of(40, 3, "CALM"));
  }

  @Test
  void aRollbackDoesNotVouchForWorkOutsideItsTransaction() {
    var outside =
        db.transaction(
            tx -> single.sql("insert into t values (1), (2) returning n").one(int.class));
    assertThat(fails(outside, "21000").mayHaveRun()).isTrue();

    var inside =
        db.transaction(tx -> tx.sql("insert into t values (3), (4) returning n").one(int.class));
    failsCleanly(inside, "21000");
    assertThat(await(db.sql("select n from t order by n").list(int.class))).containsExactly(1, 2);
  }

  @Test
  void aStreamThatIsClosedBehindARunningStatementStops() {
    int last =
        db.sessionBlocking(
            session -> {
              holdAtGate(session);
              session.sql(ENDLESS).stream(int.class).close();
              observer.openGate();
              return await(session.sql("select 7").one(int.class));
            });
    assertThat(last).isEqualTo(7);
  }

  @Test
  void aBatchSendsARecordThroughItsCodec() {
    Database priced =
        open(
            builder()
                .codec("int4", Price.class, text -> new Price(0), price -> price.euros + "00"));
    await(priced.batch(INSERT, List.of(new Price(3))));
    assertThat(await(db.sql("select n from t").one(Integer.class))).isEqualTo(300);
  }

  @Test
  void aWaiterTakesAConnectionThatComesBackWhileItsOwnIsLoggingIn() {
    AtomicInteger logins = new AtomicInteger();
    CountDownLatch end = new CountDownLatch(1);
    Database slow =
        open(
            Penstock.builder()
                .url(server.url())
                .option("connect_timeout", "0")
                .password(
                    () -> {
                      try {
                        if (logins.incrementAndGet() > 1) {
                          end.await();
                        }
                      } catch (InterruptedException e) {
                        throw new AssertionError(e);
                      }
                      return server.password();
                    }));
    closeAfterTest(end::countDown);
    CompletableFuture<Void> release = borrow(slow);

    var waiter = slow.session(session -> session.sql("select 7").one(Integer.class));
    release.complete(null);

    assertThat(await(waiter)).isEqualTo(7);
  }
}
