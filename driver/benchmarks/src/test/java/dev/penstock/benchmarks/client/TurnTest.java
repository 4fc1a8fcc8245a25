package dev.penstock.benchmarks.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(30)
class TurnTest {
  private static final Duration LENGTH = Duration.ofMillis(20);
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  static List<Load> loads() {
    return List.of(Load.inFlight(4, Workload.ECHO), Load.waitingThreads(4, Workload.ECHO));
  }

  @ParameterizedTest
  @MethodSource("loads")
  void countsEachRequestOnce(Load load) throws Exception {
    Set<Integer> sent = ConcurrentHashMap.newKeySet();
    var client =
        new EchoClient(
            (value, answer) -> {
              sent.add(value);
              ForkJoinPool.commonPool().execute(() -> answer.accept(value, null));
            });

    assertThat(turn(client, load).run(LENGTH, PATIENCE))
        .isEqualTo(sent.size())
        .isGreaterThanOrEqualTo(4);
  }

  @ParameterizedTest
  @MethodSource("loads")
  void findsAWrongAnswer(Load load) {
    var turn = turn(new EchoClient((value, answer) -> answer.accept(value + 1, null)), load);

    assertThatThrownBy(() -> turn.run(LENGTH, PATIENCE)).hasMessageStartingWith("wrong result");
  }

  @ParameterizedTest
  @MethodSource("loads")
  void findsAFailure(Load load) {
    var turn =
        turn(
            new EchoClient((value, answer) -> answer.accept(null, new IOException("reset"))), load);

    assertThatThrownBy(() -> turn.run(LENGTH, PATIENCE)).hasMessageContaining("reset");
  }

  @ParameterizedTest
  @MethodSource("loads")
  void findsAMissingAnswer(Load load) {
    var turn = turn(new EchoClient((value, answer) -> {}), load);

    assertThatThrownBy(() -> turn.run(LENGTH, LENGTH)).hasMessageStartingWith("no answer");
  }

  private static Turn turn(Client client, Load load) {
    return new Turn(load.workload().requests(client, 1), load.lanes(), load.threads(), false);
  }

  private record EchoClient(BiConsumer<Integer, Answer> server) implements Client {
    @Override
    public void echo(int value, Answer answer) {
      server.accept(value, answer);
    }

    @Override
    public void transaction(int firstValue, Answer answer) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void batch(int firstValue, int rows, Answer answer) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }
}
