package jdk.incubator.sql2;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Collector;
import java.util.stream.Stream;
import jdk.incubator.sql2.Session.Lifecycle;
import jdk.incubator.sql2.Session.Validation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SessionTest {
  private final Recorder driver = new Recorder();
  private final Session session = driver.fake(Session.class);
  private final Consumer<Throwable> handler = error -> {};

  @Test
  void attachSubmitsTheSessionAndThenItsAttachOperation() {
    assertThat(session.attach()).isSameAs(session);
    assertThat(driver.calls).containsExactly("attachOperation", "submit", "attachOperation.submit");
  }

  @Test
  void aRefusedAttachSubmitsNothing() {
    var attached = new Recorder("attachOperation");

    assertThatIllegalStateException().isThrownBy(attached.fake(Session.class)::attach);
    assertThat(attached.calls).isEmpty();
  }

  @Test
  void closeSubmitsItsOperation() {
    session.close();

    assertThat(driver.calls).containsExactly("closeOperation", "closeOperation.submit");
  }

  @Test
  void validatePassesOnItsTimeAndHandler() {
    session.validate(Validation.SERVER, Duration.ofSeconds(1), handler);

    assertThat(driver.arguments).containsExactly(Validation.SERVER, Duration.ofSeconds(1), handler);
    assertThat(driver.calls).endsWith("validationOperation.submit");
  }

  @Test
  void validateNeedsNeitherTimeNorHandler() {
    session.validate(Validation.LOCAL, Duration.ZERO, null);

    assertThat(driver.calls).containsExactly("validationOperation", "validationOperation.submit");
  }

  @Test
  void rollbackMarksTheTransactionAndEndsItBehindACatch() {
    CompletionStage<?> outcome = session.rollback();

    assertThat(outcome.toCompletableFuture().join()).isEqualTo("endTransactionOperation");
    assertThat(driver.calls)
        .containsSubsequence(
            "transactionCompletion.setRollbackOnly",
            "catchOperation.submit",
            "endTransactionOperation.submit");
  }

  @Test
  void anIndependentGroupCommitsWithoutACatch() {
    var independent = new Recorder("catchOperation");

    independent.fake(OperationGroup.class).commitMaybeRollback(session.transactionCompletion());

    assertThat(independent.calls)
        .containsExactly("endTransactionOperation", "endTransactionOperation.submit");
  }

  @Test
  void aRefusedCommitLeavesNoCatchBehind() {
    var parallel = new Recorder("endTransactionOperation");
    OperationGroup<?, ?> group = parallel.fake(OperationGroup.class);

    assertThatIllegalStateException()
        .isThrownBy(() -> group.commitMaybeRollback(session.transactionCompletion()));
    assertThat(parallel.calls).isEmpty();
  }

  @Test
  void catchErrorsSubmitsACatch() {
    assertThat(session.catchErrors()).isSameAs(session);
    assertThat(driver.calls).containsExactly("catchOperation", "catchOperation.submit");
  }

  @Test
  @SuppressWarnings("unchecked")
  void collectingIntoAContainerYieldsTheContainer() {
    Result.RowColumn row = driver.fake(Result.RowColumn.class);

    session.<List<Object>>rowOperation("select 1").<List<Object>>collect(ArrayList::new, List::add);

    var collector = (Collector<Result.RowColumn, ?, List<Object>>) driver.arguments.get(1);
    assertThat(Stream.of(row, row).collect(collector)).containsExactly(row, row);
  }

  @ParameterizedTest
  @CsvSource({
    "NEW,       ATTACHED, CLOSING,  ABORTING, false, false",
    "ATTACHED,  ATTACHED, CLOSING,  ABORTING, false, true",
    "CLOSING,   CLOSING,  CLOSING,  ABORTING, true,  true",
    "ABORTING,  ABORTING, ABORTING, ABORTING, true,  false",
    "CLOSED,    CLOSED,   CLOSED,   CLOSED,   true,  false"
  })
  void lifecycleMoves(
      Lifecycle state,
      Lifecycle attach,
      Lifecycle close,
      Lifecycle abort,
      boolean closed,
      boolean working) {
    assertThat(List.of(state.attach(), state.close(), state.abort(), state.closed()))
        .containsExactly(attach, close, abort, Lifecycle.CLOSED);
    assertThat(state.isClosed()).isEqualTo(closed);
    assertThat(state.isWorking()).isEqualTo(working);
  }
}
