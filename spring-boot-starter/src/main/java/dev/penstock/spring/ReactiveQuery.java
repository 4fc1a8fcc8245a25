package dev.penstock.spring;

import dev.penstock.api.Query;
import dev.penstock.api.Row;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.database.Clients;
import dev.penstock.internal.engine.AbandonedCall;
import dev.penstock.internal.sql.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A statement of a {@link ReactiveDatabase} and its arguments. Rows are read as for a {@link
 * Query}. Immutable.
 */
public final class ReactiveQuery {
  private final ReactiveDatabase database;
  private final Query query;
  private final String sql;

  ReactiveQuery(ReactiveDatabase database, Query query, String sql) {
    this.database = database;
    this.query = query;
    this.sql = sql;
  }

  /** The same query with a time limit: see {@link Query#timeout}. */
  public ReactiveQuery timeout(Duration limit) {
    return new ReactiveQuery(database, query.timeout(limit), sql);
  }

  /** The number of rows changed or selected. */
  public Mono<Long> count() {
    return run(Query::count);
  }

  /** The only row, or empty for a NULL value. None is an error, as is a second. */
  public <T> Mono<T> one(Class<T> type) {
    return run(bound -> bound.one(type));
  }

  /** What a function makes of the only row. */
  public <T> Mono<T> one(Function<Row, T> mapper) {
    return run(bound -> bound.one(mapper));
  }

  /** The only row, or empty for none or for a NULL value. A second row is an error. */
  public <T> Mono<T> optional(Class<T> type) {
    return run(bound -> bound.optional(type)).flatMap(Mono::justOrEmpty);
  }

  /** What a function makes of the only row, if there is one. */
  public <T> Mono<T> optional(Function<Row, @Nullable T> mapper) {
    return run(bound -> bound.<T>optional(mapper)).flatMap(Mono::justOrEmpty);
  }

  /**
   * All rows. A read's come on demand. A write's are held until it has ended, so that nobody sees a
   * row that then fails to commit. A NULL value is an error.
   */
  public <T> Flux<T> all(Class<T> type) {
    return all(bound -> bound.publish(type), bound -> bound.list(type));
  }

  /** What a function makes of each row. */
  public <T> Flux<T> all(Function<Row, T> mapper) {
    return all(bound -> bound.publish(mapper), bound -> bound.list(mapper));
  }

  private <T> Flux<T> all(
      Function<Query, Flow.Publisher<T>> streamed,
      Function<Query, CompletableFuture<List<T>>> held) {
    return AbandonedCall.isRead(Sql.of(sql))
        ? database.routed(route -> route.rows(on -> streamed.apply(Clients.on(on, query))))
        : run(held).flatMapIterable(this::withoutNulls);
  }

  private <T> List<T> withoutNulls(List<T> rows) {
    if (rows.stream().anyMatch(Objects::isNull)) {
      String message = "A Flux cannot emit the NULL in a row. Read a record, or use coalesce.";
      throw PenstockExceptionTranslator.translate(
          Failures.uncertain(Failures.BAD_VALUE, message, sql, null));
    }
    return rows;
  }

  private <T> Mono<T> run(Function<Query, CompletableFuture<T>> result) {
    return database.run(on -> result.apply(Clients.on(on, query)));
  }

  /** The SQL, and never an argument. */
  @Override
  public String toString() {
    return sql;
  }
}
