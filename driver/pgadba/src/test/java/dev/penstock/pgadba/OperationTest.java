package dev.penstock.pgadba;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlException;
import jdk.incubator.sql2.TransactionCompletion;
import jdk.incubator.sql2.TransactionOutcome;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.postgresql.adba.communication.packets.parts.PgAdbaType;
import org.postgresql.adba.util.PgCount;

/** The habits of pgAdba that programs rely on, and the faults of it that they are spared. */
class OperationTest extends Fixture {
  private static final String INSERT = "insert into t values ($1)";
  private static final PgCount ONE = new PgCount(1);

  private static class Reader implements Flow.Subscriber<Result.RowColumn> {
    final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
    final BlockingQueue<Integer> rows = new LinkedBlockingQueue<>();

    @Override
    public void onSubscribe(Flow.Subscription given) {
      subscription.complete(given);
    }

    @Override
    public void onNext(Result.RowColumn row) {
      rows.add(row.at(1).get(Integer.class));
    }

    @Override
    public void onError(Throwable failure) {}

    @Override
    public void onComplete() {}
  }

  private Session session;

  @BeforeEach
  void createTable() {
    session = session();
    await(session.operation("create temp table t (s text)"));
  }

  private List<String> stored() {
    return all(session.rowOperation("table t"), String.class);
  }

  @Test
  void everyCountIsAPgCount() {
    assertThat(await(session.rowCountOperation(INSERT).set("$1", "a"))).isEqualTo(ONE);
    assertThat(await(session.rowCountOperation("table t").apply(List::of))).isEqualTo(List.of(ONE));
    var batch = session.arrayRowCountOperation(INSERT).set("$1", List.of("b"));
    assertThat(await(batch.collect(Collectors.toSet()))).isEqualTo(Set.of(ONE));

    var multi = session.multiOperation("delete from t where s = 'a'; delete from t");
    CompletableFuture<Object> first = submit(multi.rowCountOperation());
    var second = new CompletableFuture<CompletableFuture<Object>>();
    await(multi.onCount((number, operation) -> second.complete(submit(operation))));
    assertThat(List.of(first.join(), second.join().join())).containsExactly(ONE, ONE);

    OperationGroup<Object, List<Object>> group = session.operationGroup();
    CompletableFuture<List<Object>> counts = submit(group.collect(Collectors.toList()));
    group.rowCountOperation(INSERT).set("$1", "c").submit();
    group.close();
    assertThat(counts.join()).containsExactly(ONE);
    assertThat(ONE).hasSameHashCodeAs(new PgCount(1)).isNotEqualTo(new PgCount(2));
  }

  @Test
  void aBatchSendsEachOfItsValues() {
    var batch = session.arrayRowCountOperation(INSERT);
    assertThat(await(batch.set("$1", new String[] {"a", "b", "c"}, PgAdbaType.VARCHAR)))
        .isEqualTo(List.of(ONE, ONE, ONE));
    assertThat(stored()).containsExactly("a", "b", "c");
  }

  @Test
  void anEmptyStringIsNotNull() {
    await(session.rowCountOperation(INSERT).set("$1", "", PgAdbaType.VARCHAR));
    await(session.rowCountOperation(INSERT).set("$1", ""));
    assertThat(stored()).containsExactly("", "");
  }

  @Test
  void aSlowSubscriberLosesNoRowAndNeedNotCompleteTheResult() throws InterruptedException {
    Reader reader = new Reader();
    CompletableFuture<Object> result = new CompletableFuture<>();
    CompletableFuture<Object> done =
        submit(
            session
                .rowPublisherOperation("select generate_series(1, 50)")
                .subscribe(reader, result));
    for (int n = 1; n <= 50; n++) {
      reader.subscription.join().request(1);
      assertThat(reader.rows.poll(20, SECONDS)).isEqualTo(n);
    }
    assertThat(done.join()).isNull();
    assertThat(result).isCompletedWithValue(null);
  }

  @Test
  void aResultThatTheSubscriberCompletesStands() {
    CompletableFuture<Object> result = new CompletableFuture<>();
    Reader reader =
        new Reader() {
          @Override
          public void onComplete() {
            result.complete("mine");
          }
        };
    assertThat(await(session.rowPublisherOperation("table t").subscribe(reader, result)))
        .isEqualTo("mine");
  }

  @Test
  void aNoticeHoldsNothingUp() {
    await(session.operation("do $$ begin raise notice 'hello'; end $$"));
    assertThat(text(session, "select 'next'")).isEqualTo("next");
  }

  @Test
  void setRollbackOnlyRollsBack() {
    TransactionCompletion transaction = session.transactionCompletion();
    session
        .rowCountOperation(INSERT)
        .set("$1", "a")
        .apply(count -> transaction.setRollbackOnly())
        .submit();
    assertThat(await(session.endTransactionOperation(transaction)))
        .isEqualTo(TransactionOutcome.ROLLBACK);
    assertThat(stored()).isEmpty();
  }

  @Test
  void errorsAndMisuseAreTheDrivers() {
    Throwable failure = catchThrowable(() -> await(session.operation("select 1/0"))).getCause();
    assertThat(((SqlException) failure).getSqlState()).isEqualTo("22012");
    var count = session.rowCountOperation("table t");
    assertThatIllegalArgumentException().isThrownBy(() -> count.apply(null));
    assertThat(await(count)).isEqualTo(new PgCount(0));
    assertThatIllegalStateException().isThrownBy(count::submit);
  }

  @Test
  void aListenerIsGivenTheProgramsOwnSession() {
    List<Session> heard = new CopyOnWriteArrayList<>();
    Session.SessionLifecycleListener dropped = (own, previous, current) -> heard.add(null);
    session
        .registerLifecycleListener((own, previous, current) -> heard.add(own))
        .registerLifecycleListener(dropped)
        .deregisterLifecycleListener(dropped);
    await(session.closeOperation());
    assertThat(heard).containsExactly(session, session);
  }

  @Test
  void aMissingColumnIsAnIllegalArgumentWhereverRowsAreRead() {
    Collector<Result.RowColumn, ?, ?> rows =
        Collectors.mapping(row -> row.at("w"), Collectors.toList());
    var multi = session.multiOperation("select 1 as v");
    CompletableFuture<Object> child = submit(multi.rowOperation().collect(rows));
    multi.submit();
    var out = session.outOperation("select 1 as v").apply(row -> row.at(2));

    for (CompletableFuture<Object> each :
        List.of(child, submit(session().rowOperation("select 1").collect(rows)), submit(out))) {
      assertThatThrownBy(each::join).hasCauseInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void aGroupCollectsNothingOfAPublisherWithoutAResult() {
    OperationGroup<Object, List<Object>> group = session.operationGroup();
    CompletableFuture<List<Object>> results = submit(group.collect(Collectors.toList()));
    group
        .rowPublisherOperation("table t")
        .subscribe(new Reader(), new CompletableFuture<>())
        .submit();
    group.rowCountOperation(INSERT).set("$1", "a").submit();
    group.close();

    assertThat(results.join()).containsExactly(ONE);
  }

  @Test
  void aSessionTakesACollectorUntilTheProgramSubmitsIt() {
    Session own = open(builder()).builder().build();
    await(own.attachOperation());
    own.collect(Collectors.collectingAndThen(Collectors.toList(), all -> (Object) all));
    CompletableFuture<Object> results = submit(own);
    assertThatIllegalStateException().isThrownBy(own::submit);
    own.rowCountOperation("select 1").submit();
    own.close();

    assertThat(results.join()).isEqualTo(List.of(ONE));
  }
}
