package dev.penstock.contract;

import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.inserting;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.submit;
import static jdk.incubator.sql2.AdbaDataSourceProperty.MAX_RESOURCES;
import static jdk.incubator.sql2.TransactionOutcome.ROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;

class RequestHookTest extends Fixture {
  private final AtomicLong granted = new AtomicLong();

  @Test
  void dataSourceGrantsItsPoolSizeAndOneForEachClosedSession() {
    DataSource.Builder builder =
        builder().property(MAX_RESOURCES, 2).requestHook(granted::addAndGet);
    assertThatIllegalStateException().isThrownBy(() -> builder.requestHook(credits -> {}));
    DataSource source = open(builder);
    assertThat(granted).hasValue(2);

    Session first = source.getSession();
    source.builder();
    assertThatIllegalStateException().isThrownBy(source::builder);
    await(first.closeOperation());
    eventually(() -> assertThat(granted).hasValue(3));
    assertUsable(source.getSession());
    assertThatIllegalStateException().isThrownBy(source::getSession);
  }

  @Test
  void sessionLendsACreditForEachUnfinishedOperation() {
    session.requestHook(granted::addAndGet);
    assertThat(granted).hasValue(1024);
    assertThatIllegalStateException().isThrownBy(() -> session.requestHook(credits -> {}));

    spendAllCredits();
    var refused = inserting(session, 1);
    assertThatIllegalStateException().isThrownBy(refused::submit);
    observer.openGate();
    eventually(() -> assertThat(granted).hasValue(2048));
    assertThat(await(refused).getCount()).isOne();
  }

  @Test
  void catchEndAndCloseAreFree() {
    session.requestHook(granted::addAndGet);
    var transaction = session.transactionCompletion();
    spendAllCredits();
    var outcome = session.commitMaybeRollback(transaction);
    var closed = submit(session.closeOperation());
    observer.openGate();
    await(closed);
    assertThat(await(outcome)).isEqualTo(ROLLBACK);
    assertThat(granted).hasValue(2048);
  }

  private void spendAllCredits() {
    holdAtGate(session);
    execute(session, DIVIDE_BY_ZERO);
    IntStream.range(2, 1024).forEach(n -> execute(session, ""));
  }
}
