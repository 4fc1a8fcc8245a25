package dev.penstock.faults;

import static dev.penstock.contract.Stages.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.penstock.error.PenstockException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each fault strikes connections in every state at once, plain and encrypted. */
class FaultMatrixTest extends Fixture {
  private static final String TERMINATED = "57P01";

  private final List<Scene> scenes = new ArrayList<>();

  @Test
  void backendsKilled() throws Exception {
    enterEveryState("");
    Site.killBackends();
    assertInterrupted(TERMINATED);
  }

  @Test
  void serverRestarted() throws Exception {
    enterEveryState("");
    Site.server.stop();
    Site.server.resume();
    assertInterrupted(TERMINATED);
  }

  @Test
  void serverCrashed() throws Exception {
    enterEveryState("");
    Site.server.crash();
    Site.server.resume();
    assertInterrupted(TERMINATED);
  }

  @Test
  void linkCutInMidMessage() throws Exception {
    enterEveryState("");
    scenes.forEach(scene -> scene.relay.cutAfterReplyBytes(3));
    assertInterrupted();
  }

  @Test
  void linkGoneSilent() throws Exception {
    enterEveryState("&network_timeout=3000&connect_timeout=3");
    scenes.forEach(scene -> scene.relay.silence(true));
    assertInterrupted();
  }

  @ParameterizedTest
  @EnumSource(names = {"NOISE", "HTTP", "NEGATIVE_LENGTH", "TWO_GIGABYTE_LENGTH"})
  void replyReplacedWith(Garbage garbage) throws Exception {
    enterEveryState("");
    for (Scene scene : scenes) {
      scene.relay.inject(garbage.bytes());
    }
    assertInterrupted();
  }

  @Test
  void repliesDeliveredAByteAtATime() throws Exception {
    forEveryState("", scene -> scene.relay.dribble(true));
    carryOn();
    assertThat(scenes).flatMap(scene -> scene.work).map(Work::failure).containsOnlyNulls();
    assertRecoveredAndTruthful();
  }

  private void enterEveryState(String options) {
    forEveryState(options, scene -> {});
  }

  private void forEveryState(String options, Consumer<Scene> preparation) {
    Site.closeGate();
    for (State state : State.values()) {
      for (Transport transport : Transport.values()) {
        Scene scene = closeAfterTest(new Scene(state, transport, options));
        scenes.add(scene);
        preparation.accept(scene);
        state.enter(scene);
      }
    }
    scenes.forEach(scene -> await(scene.ready));
    Site.awaitWaitingAtGate(scenes.stream().filter(scene -> scene.state.waitsAtGate()).count());
  }

  private void carryOn() {
    Site.openGate();
    scenes.forEach(scene -> scene.struck.complete(null));
  }

  /** Takes the SQLSTATEs with which the server itself may have said goodbye. */
  private void assertInterrupted(String... lastWords) throws Exception {
    carryOn();
    for (Scene scene : scenes) {
      scene.work.forEach(Work::failure);
    }
    assertAll(
        scenes.stream()
            .filter(scene -> !scene.state.isIdle())
            .map(scene -> () -> assertInterrupted(scene, lastWords)));
    assertRecoveredAndTruthful();
  }

  private static void assertInterrupted(Scene scene, String... lastWords) {
    Work hit = scene.work.get(0);
    assertThat(hit.failure()).as(hit.name()).isInstanceOf(PenstockException.class);
    assertThat(((PenstockException) hit.failure()).getSqlState())
        .as("%s, which ended with %s", scene, hit.failure())
        .isIn(Stream.concat(Stream.of(scene.state.whenLost), Stream.of(lastWords)).toList());
    if (scene.state.isSurelyUndone()) {
      assertThat(hit.mayHaveRun()).as("mayHaveRun() of %s", scene).isFalse();
    }
  }

  private void assertRecoveredAndTruthful() throws Exception {
    scenes.forEach(scene -> scene.relay.silence(false));
    assertAll(scenes.stream().map(FaultMatrixTest::probe).toList());
    closeWhatWasOpened();
    List<Integer> table = Site.takeFinalRows();
    assertAll(
        scenes.stream()
            .flatMap(scene -> scene.work.stream())
            .map(work -> () -> work.assertTruthful(table)));
  }

  private static Executable probe(Scene scene) {
    var answer = scene.db.transaction(tx -> tx.sql("select 7").one(int.class));
    return () ->
        assertThat(answer).as("%s afterwards", scene).succeedsWithin(15, SECONDS).isEqualTo(7);
  }
}
