package dev.penstock.everyday;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Stages.await;
import static java.util.concurrent.CompletableFuture.runAsync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.internal.database.Lease;
import dev.penstock.internal.database.LeasedJob;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A closing database waits for a lease's server, and not for its user. */
class LeaseTest extends Fixture {
  private Database closing;
  private Lease lease;

  private final class Statement extends LeasedJob {
    final CompletableFuture<Boolean> paused = new CompletableFuture<>();
    final CompletableFuture<Boolean> end = new CompletableFuture<>();
    private final boolean reads;

    Statement(String sql, boolean reads) {
      super(LeaseTest.this.lease, sql, 0);
      this.reads = reads;
    }

    @Override
    protected boolean hasRoom() {
      paused.complete(!reads);
      return reads;
    }

    @Override
    protected void onEnd(@Nullable Throwable failure) {
      if (failure == null) {
        end.complete(true);
      } else {
        end.completeExceptionally(failure);
      }
    }
  }

  @BeforeEach
  void borrowALease() {
    closing = open(builder().maxConnections(2));
    lease = await(Lease.from(closing));
  }

  @Test
  void closeWaitsForAStatementThatHadToWaitItsTurn() {
    var fence = new Statement("set datestyle = 'ISO'", true);
    var slow = new Statement(WAIT_AT_GATE, true);
    observer.closeGate();
    lease.execute(
        () -> {
          lease.send(fence);
          lease.send(slow);
        });
    observer.awaitWaitingAtGate(1);
    assertThat(lease.checkStalled() || lease.checkStalled()).isFalse();

    var closed = runAsync(closing::close);
    observer.openGate();
    await(slow.end);
    lease.execute(() -> lease.end(true, () -> {}));
    await(closed);
  }

  @Test
  void closeStopsAnUnreadResultWithWorkBehindIt() {
    var unread = new Statement(ENDLESS, false);
    var behind = new Statement("select 1", true);
    lease.execute(() -> lease.send(unread));
    await(unread.paused);
    await(runAsync(() -> lease.send(behind), lease));
    try {
      await(runAsync(closing::close));
    } finally {
      lease.abandon(new IllegalStateException()); // or a failure would hang the fixture
    }
    fails(unread.end, "08003");
    fails(behind.end, "08003");
  }
}
