package dev.penstock.loadtest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** One sender at ten requests a second, on a clock that the test moves. */
class FixedRateTest {
  private static final long MILLI = 1_000_000;

  private final List<Long> latencyMillis = new ArrayList<>();
  private long now;

  @Test
  void aStallIsChargedToEveryRequestThatItKeptWaiting() {
    var pacing = new FixedRate(10, 0, 1);
    send(pacing, 2, 450);
    assertThat(latencyMillis).containsExactly(0L, 0L, 450L, 350L, 250L, 150L, 50L, 0L, 0L, 0L);
    assertThat(pacing.unsent(now)).isEmpty();
  }

  @Test
  void requestsThatNeverGotTheirTurnAreFailures() {
    var pacing = new FixedRate(10, 0, 1);
    send(pacing, 7, 5000);
    assertThat(pacing.unsent(now))
        .extracting(sample -> (sample.end() - sample.start()) / MILLI + " " + sample.isSuccess())
        .containsExactly("4900 false", "4800 false");
  }

  @Test
  void theLeadInAndItsBacklogDoNotCount() {
    send(new FixedRate(10, 1, 1), 1, 900);
    assertThat(latencyMillis).hasSize(10).containsOnly(0L);
    assertThat(now).isEqualTo(1900 * MILLI);
  }

  private void send(FixedRate pacing, long stalledTurn, long stallMillis) {
    for (long turn; (turn = pacing.nextTurn(now)) != Pacing.NO_TURN; ) {
      now = Math.max(now, turn * 100 * MILLI);
      long start = pacing.awaitStart(turn, () -> now);
      now += turn == stalledTurn ? stallMillis * MILLI : 0;
      if (pacing.counts(turn, start)) {
        latencyMillis.add((now - start) / MILLI);
      }
    }
  }
}
