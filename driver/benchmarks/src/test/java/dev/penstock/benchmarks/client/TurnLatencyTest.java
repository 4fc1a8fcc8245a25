package dev.penstock.benchmarks.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.benchmarks.Figure;
import dev.penstock.benchmarks.Sample;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class TurnLatencyTest {
  private static final long SLOW_NANOS = 400_000_000;

  @Test
  void thePercentileLeavesOutOnlyTheSlowestHundredth() throws Exception {
    Sample oneSlow = burst(new FirstAreSlow(1, true));

    assertThat(oneSlow.units()).isEqualTo(100);
    assertThat(oneSlow.figures().get(Figure.P99)).isLessThan(SLOW_NANOS);
    assertThat(oneSlow.figures().get(Figure.SLOWEST)).isGreaterThanOrEqualTo(SLOW_NANOS);
    assertThat(burst(new FirstAreSlow(2, true)).figures().get(Figure.P99))
        .isGreaterThanOrEqualTo(SLOW_NANOS);
  }

  @Test
  void anUntimedRequestCountsOnlyInTheRate() throws Exception {
    Sample sample = burst(new FirstAreSlow(2, false));

    assertThat(sample.units()).isEqualTo(100);
    assertThat(sample.nanos()).isGreaterThanOrEqualTo(SLOW_NANOS);
    assertThat(sample.figures().get(Figure.SLOWEST)).isLessThan(SLOW_NANOS);
  }

  private static Sample burst(Turn.Requests requests) throws Exception {
    return new Turn(requests, 100, false, true).measureBursts(Duration.ZERO);
  }

  private record FirstAreSlow(int slow, boolean slowAreTimed) implements Turn.Requests {
    @Override
    public void send(int request, Client.Answer answer) {
      if (request < slow) {
        CompletableFuture.delayedExecutor(SLOW_NANOS, TimeUnit.NANOSECONDS)
            .execute(() -> answer.accept(request, null));
      } else {
        answer.accept(request, null);
      }
    }

    @Override
    public int rightAnswer(int request) {
      return request;
    }

    @Override
    public boolean isTimed(int request) {
      return slowAreTimed || request >= slow;
    }
  }
}
