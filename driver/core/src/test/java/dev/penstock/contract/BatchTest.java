package dev.penstock.contract;

import static dev.penstock.contract.Queries.INSERT;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.submit;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.summingLong;
import static jdk.incubator.sql2.AdbaType.INTEGER;
import static jdk.incubator.sql2.TransactionOutcome.ROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.Relay;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import jdk.incubator.sql2.ArrayRowCountOperation;
import jdk.incubator.sql2.Result.RowCount;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchTest extends Fixture {
  @Test
  void eachPositionRunsWithItsOwnValuesFromListsArraysOrStages() {
    var batch =
        session
            .arrayRowCountOperation("insert into t values ($1 + $2 + $3 + $4)")
            .set("$1", List.of(1, 2, 3))
            .set("$2", new Long[] {10L, 20L, null}, INTEGER)
            .set("$3", value(session, "select 100").thenApply(n -> List.of(n, 200, 300)))
            .set("$4", completedFuture(new Integer[] {1000, 2000, 3000}), INTEGER);
    await(batch);
    assertThat(observer.stored()).containsExactly(1111, 2222, null);
  }

  @Test
  void elementsMayStartWithNullOrDifferInClass() {
    await(batch(session, Arrays.asList(null, 1, 2L, (short) 3, "4")));
    assertThat(observer.stored()).containsExactly(null, 1, 2, 3, 4);
  }

  @Test
  void countsComeInOrder() {
    String sql = "select generate_series(1, $1)";
    List<Integer> sizes = List.of(2, 0, 3);
    assertThat(await(session.<List<RowCount>>arrayRowCountOperation(sql).set("$1", sizes)))
        .extracting(RowCount::getCount)
        .containsExactly(2L, 0L, 3L);
    assertThat(
            await(
                session
                    .arrayRowCountOperation(sql)
                    .set("$1", sizes)
                    .collect(summingLong(RowCount::getCount))))
        .isEqualTo(5L);
  }

  @Test
  void unequalLengthsAreRefused() {
    var batch =
        session.arrayRowCountOperation("insert into t values ($1 + $2)").set("$1", List.of(1, 2));
    assertEachThrows(
        IllegalArgumentException.class,
        () -> batch.set("$2", List.of(1)),
        () -> batch.set("$2", new Integer[3]));
    assertThat(failure(submit(batch.set("$2", completedFuture(List.of(1))))))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void emptyBatchRunsNothing() {
    assertThat(await(session.arrayRowCountOperation("not even SQL").set("$1", List.of())))
        .isEqualTo(List.of());
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 20_000})
  void serverErrorUndoesTheBatchAndNamesTheElement(int position) {
    List<Object> values = numbers(position + 5);
    values.set(position, 0);
    assertThat(assertFails(submit(batch(session, values)), "23505"))
        .hasMessageContaining("element " + position);
    assertUsable(session);
    assertThat(observer.stored()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 20_000})
  void unsendableLastElementUndoesTheBatchAndIsNamed(int position) {
    List<Object> values = numbers(position);
    values.add(1.5);
    assertThat(failure(submit(session.arrayRowCountOperation(INSERT).set("$1", values, INTEGER))))
        .isInstanceOf(ClassCastException.class)
        .hasMessageContaining("element " + position);
    assertUsable(session);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void submitFreezesTheList() {
    Session unattached = newSession();
    List<Object> values = numbers(2);
    var done = submit(batch(unattached, values));
    values.set(0, 9);
    unattached.attach();
    await(done);
    assertThat(observer.stored()).containsExactly(0, 1);
  }

  @Test
  void batchBelongsToItsTransaction() {
    session.transactionCompletion();
    await(batch(session, numbers(3)));
    assertThat(await(session.rollback())).isEqualTo(ROLLBACK);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void unsendableElementRollsBackTheWholeTransaction() {
    List<Object> values = numbers(20_000);
    values.add(1.5);
    var transaction = session.transactionCompletion();
    insert(session, -1);
    var batch = submit(session.arrayRowCountOperation(INSERT).set("$1", values, INTEGER));
    insert(session, -2);
    assertThat(await(session.commitMaybeRollback(transaction))).isEqualTo(ROLLBACK);
    assertThat(failure(batch)).isInstanceOf(ClassCastException.class);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void batchLeavesInOneFlight() {
    Relay relay = relay(ofMillis(250));
    Session distant = attached(builder(relay.port()));
    long before = relay.roundTrips();
    await(batch(distant, numbers(500)));
    assertThat(relay.roundTrips() - before).isOne();
    assertThat(observer.stored()).isEqualTo(numbers(500));
  }

  private static ArrayRowCountOperation<Object> batch(Session session, List<?> values) {
    return session.arrayRowCountOperation(INSERT).set("$1", values);
  }

  private static List<Object> numbers(int count) {
    return new ArrayList<>(IntStream.range(0, count).boxed().toList());
  }
}
