package dev.penstock.contract;

import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.submit;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.Session.Validation;
import jdk.incubator.sql2.SqlException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidationTest extends Fixture {
  @ParameterizedTest
  @CsvSource({"NONE, 0", "LOCAL, 0", "SOCKET, 0", "NETWORK, 1", "SERVER, 1", "COMPLETE, 1"})
  void onlyTheDeeperChecksMakeARoundTrip(Validation depth, long roundTrips) {
    Relay relay = relay(Duration.ZERO);
    Session relayed = attached(builder(relay.port()));
    long before = relay.roundTrips();
    assertThat(await(relayed.validationOperation(depth))).isNull();
    assertThat(relay.roundTrips() - before).isEqualTo(roundTrips);

    relay.cut();
    awaitClosed(relayed);
    assertThat(failure(submit(relayed.validationOperation(depth))))
        .isInstanceOf(SqlException.class);
  }

  @Test
  void depthIsRequiredButTimeAndHandlerAreNot() {
    assertThatIllegalArgumentException().isThrownBy(() -> session.validationOperation(null));
    assertUsable(session.validate(Validation.COMPLETE, Duration.ZERO, null));
  }

  @Test
  void validateTellsItsHandlerOfASilentServer() {
    Relay relay = relay(Duration.ZERO);
    Session relayed = attached(builder(relay.port()));
    relay.silence(true);
    var heard = new CompletableFuture<>();
    relayed.validate(Validation.NETWORK, ofMillis(50), heard::completeExceptionally);
    assertFails(heard, "57014");
  }
}
