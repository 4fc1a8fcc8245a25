package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.PoolStats;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The pool's gauges. */
class StatsTest extends Fixture {
  @Test
  void theyFollowTheWork() {
    Database pool = open(builder().maxConnections(1));
    assertThat(pool.stats()).isEqualTo(new PoolStats(1, 0, 0, 0, 0));

    CompletableFuture<Long> held = holdAtGate(pool);
    assertThat(pool.stats()).isEqualTo(new PoolStats(1, 1, 0, 0, 0));
    observer.openGate();
    await(held);
    // The connection counts as used until its reset has been answered.
    eventually(() -> assertThat(pool.stats()).isEqualTo(new PoolStats(1, 0, 1, 0, 0)));

    CompletableFuture<Void> release = borrow(pool);
    var waiting = CompletableFuture.allOf(insert(pool, 1), pool.script("select 1"));
    insert(pool, 2).cancel(false);
    assertThat(pool.stats()).isEqualTo(new PoolStats(1, 1, 0, 2, 0));
    release.complete(null);
    await(waiting);
    eventually(() -> assertThat(pool.stats()).isEqualTo(new PoolStats(1, 0, 1, 0, 0)));

    pool.close();
    eventually(() -> assertThat(pool.stats()).isEqualTo(new PoolStats(1, 0, 0, 0, 0)));
  }

  @Test
  void eachWaitThatRunsOutIsCounted() {
    Database pool = open(builder().maxConnections(1).acquireTimeout(Duration.ofMillis(1)));
    CompletableFuture<Void> release = borrow(pool);
    fails(insert(pool, 1), "08001");
    fails(pool.script("select 1"), "08001");
    assertThat(pool.stats()).isEqualTo(new PoolStats(1, 1, 0, 0, 2));
    release.complete(null);
  }
}
