package dev.penstock.model;

import dev.penstock.model.Program.Fault;
import dev.penstock.model.Program.Op;
import dev.penstock.model.Program.Trait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.ParameterizedOperation;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.TransactionCompletion;

/** Builds the ADBA operation for one {@link Op}. Its id parameter waits for {@code source}. */
record OperationBuilder(
    long seed,
    Op op,
    boolean inTimedGroup,
    Observation seen,
    CompletionStage<?> source,
    TransactionCompletion transaction,
    Timing timing) {
  private static final String INSERT = "insert into model.rows select %s, %s, %s from pg_sleep(%s)";
  private static final long NOT_AN_INTEGER = 1L << 40;

  Operation<Object> build(OperationGroup<Object, Object> group) {
    Operation<Object> operation = untimed(group);
    if (op.fault() == Fault.EXPIRES) {
      return operation.timeout(Duration.ofMillis(15));
    }
    return op.is(Trait.GENEROUS_TIMEOUT) ? operation.timeout(Duration.ofMinutes(1)) : operation;
  }

  private Operation<Object> untimed(OperationGroup<Object, Object> group) {
    return switch (op.kind()) {
      case INSERT -> {
        var insert = bindRow(group.rowCountOperation(sql(insert())));
        yield hasUserCode() ? insert.apply(this::userCode) : insert;
      }
      case INSERT_RETURNING ->
          bindRow(group.rowOperation(sql(insert() + " returning id")))
              .collect(Collectors.mapping(row -> userCode(id(row)), Collectors.toList()));
      case BATCH -> batch(group);
      case SCRIPT -> group.multiOperation(sql(literally(INSERT)));
      case CALL -> group.operation(sql(literally("call model.put(%s, %s, %s, %s)")));
      case READ ->
          bindRead(group.rowOperation(sql(select()))).collect(thenUserCode(OperationBuilder::id));
      case STREAM -> {
        var subscriber = new OneByOne(this);
        yield bindRead(group.rowPublisherOperation(sql(select())))
            .subscribe(subscriber, subscriber.result);
      }
      case LOCAL -> group.localOperation().onExecution(this::localAction);
      case SAVEPOINT -> group.operation("savepoint mark");
      case ROLLBACK_TO_SAVEPOINT -> group.operation("rollback to savepoint mark");
    };
  }

  /** Each statement has three spellings, so that a small cache both hits and evicts. */
  private String sql(String text) {
    return text + (op.fault() == Fault.SYNTAX ? ")" : "") + " ".repeat(op.id() % 3);
  }

  private static String insert() {
    return INSERT.formatted("$1", "$2", "$3", "$4");
  }

  /** Yields 0, then the ids. An untimed read misses them if a timeout has lingered. */
  private String select() {
    boolean timed = inTimedGroup || op.is(Trait.GENEROUS_TIMEOUT) || op.fault() == Fault.EXPIRES;
    return "with nap as materialized (select pg_sleep($3))"
        + " select id from model.rows where seed = $1 and id > $2"
        + (timed ? "" : " and current_setting('statement_timeout') = '0'")
        + " union all select 0 from nap order by id";
  }

  private String literally(String statement) {
    return op.rows().stream()
        .map(row -> statement.formatted(seed, idValue(row), parent(row), sleep(row)))
        .collect(Collectors.joining("; "));
  }

  private <T extends ParameterizedOperation<Object>> T bindRow(T insert) {
    int row = op.rows().get(0);
    insert.set("1", seed).set("3", parent(row), AdbaType.INTEGER).set("4", sleep(row));
    return bindId(insert, idValue(row));
  }

  private <T extends ParameterizedOperation<Object>> T bindRead(T select) {
    select.set("1", seed).set("3", sleep());
    return bindId(select, op.fault() == Fault.BAD_PARAMETER ? NOT_AN_INTEGER : 0);
  }

  private <T extends ParameterizedOperation<Object>> T bindId(T operation, Long id) {
    if (source == null) {
      operation.set("2", id, AdbaType.INTEGER);
    } else {
      operation.set("2", source.thenApply(ready -> id), AdbaType.INTEGER);
    }
    return operation;
  }

  private Operation<Object> batch(OperationGroup<Object, Object> group) {
    var batch =
        group
            .arrayRowCountOperation(sql(insert()))
            .set("1", Collections.nCopies(op.rows().size(), seed))
            .set("3", column(this::parent), AdbaType.INTEGER)
            .set("4", column(this::sleep));
    if (source == null) {
      batch.set("2", column(this::idValue), AdbaType.INTEGER);
    } else {
      batch.set("2", source.thenApply(ready -> column(this::idValue)), AdbaType.INTEGER);
    }
    return hasUserCode() ? batch.collect(thenUserCode(Result.RowCount::getCount)) : batch;
  }

  private List<?> column(Function<Integer, ?> value) {
    return op.rows().stream().map(value).toList();
  }

  private Long idValue(int row) {
    if (isLast(row) && op.fault() == Fault.BAD_PARAMETER) {
      return NOT_AN_INTEGER;
    }
    return (long) (isLast(row) && op.fault() == Fault.CHECK ? -row : row);
  }

  private Integer parent(int row) {
    return isLast(row) && op.fault() == Fault.DEFERRED_CONSTRAINT ? 1 : null;
  }

  private double sleep(int row) {
    return isLast(row) ? sleep() : 0;
  }

  private double sleep() {
    if (op.fault() == Fault.EXPIRES) {
      return 10;
    }
    return op.is(Trait.SLOW) ? 0.015 : 0;
  }

  private boolean isLast(int row) {
    return !op.rows().contains(row + 1);
  }

  private static Integer id(Result.RowColumn row) {
    return row.get(Integer.class);
  }

  /** Some writes have none, because a transaction without user code leaves in one flight. */
  private boolean hasUserCode() {
    return op.fault() == Fault.USER_CODE_THROWS || op.is(Trait.VETOES) || op.id() % 4 == 0;
  }

  private <T> Collector<T, ?, Object> thenUserCode(Function<T, Object> value) {
    return Collectors.collectingAndThen(
        Collectors.mapping(value, Collectors.toList()), this::userCode);
  }

  private Object localAction() {
    seen.signals.add(Outcome.success(op.id()));
    return userCode(op.id());
  }

  private Object userCode(Object result) {
    if (op.is(Trait.VETOES)) {
      seen.vetoAnswer = transaction.setRollbackOnly();
    }
    if (op.fault() == Fault.USER_CODE_THROWS) {
      throw new Outcome.UserFailure();
    }
    return result;
  }

  /** Asks for one row at a time, and now and then keeps the driver waiting. */
  private static final class OneByOne implements Flow.Subscriber<Result.RowColumn> {
    private final CompletableFuture<Object> result = new CompletableFuture<>();
    private final List<Integer> ids = new ArrayList<>();
    private final OperationBuilder owner;
    private Flow.Subscription subscription;

    OneByOne(OperationBuilder owner) {
      this.owner = owner;
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      this.subscription = subscription;
      subscription.request(1);
    }

    @Override
    public void onNext(Result.RowColumn row) {
      ids.add(id(row));
      if (ids.size() % 4 == 1) {
        owner.timing.moment().thenRun(() -> subscription.request(1));
      } else {
        subscription.request(1);
      }
    }

    @Override
    public void onError(Throwable failure) {
      owner.seen.signals.add(Outcome.of(failure));
    }

    @Override
    public void onComplete() {
      owner.seen.signals.add(Outcome.success(ids));
      result.complete(owner.userCode(ids));
    }
  }
}
