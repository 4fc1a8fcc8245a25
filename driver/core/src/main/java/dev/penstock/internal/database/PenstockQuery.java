package dev.penstock.internal.database;

import dev.penstock.api.Query;
import dev.penstock.api.Row;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** A statement that knows where to run. */
record PenstockQuery(Client client, BoundSql sql, @Nullable Duration limit) implements Query {
  /** How many rows a blocking stream reads ahead. */
  static final int READ_AHEAD = 256;

  @Override
  public Query timeout(Duration newLimit) {
    if (newLimit.isNegative() || newLimit.isZero()) {
      throw new IllegalArgumentException("A timeout must be positive, but is " + newLimit + ".");
    }
    return new PenstockQuery(client, sql, newLimit);
  }

  private <T extends @Nullable Object> CompletableFuture<T> run(Job<T> job) {
    return client.submit(job, client.defectOf(sql), Deadline.after(limit));
  }

  @Override
  public CompletableFuture<Long> count() {
    return run(new CountJob(client.engine, sql));
  }

  @Override
  public <T> CompletableFuture<T> one(Class<T> type) {
    return one(Mapping.of(type, sql.text()));
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<T> one(Function<Row, T> mapper) {
    return one(Mapping.of(mapper, sql.text()));
  }

  private <T extends @Nullable Object> CompletableFuture<T> one(Mapping<T> mapping) {
    return run(RowsJob.one(client.engine, sql, mapping));
  }

  @Override
  public <T> CompletableFuture<Optional<T>> optional(Class<T> type) {
    return optional(Mapping.of(type, sql.text()));
  }

  @Override
  public <T> CompletableFuture<Optional<T>> optional(Function<Row, @Nullable T> mapper) {
    return optional(Mapping.of(mapper, sql.text()));
  }

  private <T> CompletableFuture<Optional<T>> optional(Mapping<T> mapping) {
    return run(RowsJob.optional(client.engine, sql, mapping));
  }

  @Override
  public <T> CompletableFuture<List<T>> list(Class<T> type) {
    return list(Mapping.of(type, sql.text()));
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<List<T>> list(Function<Row, T> mapper) {
    return list(Mapping.of(mapper, sql.text()));
  }

  private <T extends @Nullable Object> CompletableFuture<List<T>> list(Mapping<T> mapping) {
    return run(new RowsJob.All<>(client.engine, sql, mapping));
  }

  @Override
  public <T> Flow.Publisher<T> publish(Class<T> type) {
    Objects.requireNonNull(type, "type");
    return subscriber -> subscribe(Mapping.of(type, sql.text()), subscriber);
  }

  @Override
  public <T> Flow.Publisher<T> publish(Function<Row, T> mapper) {
    Objects.requireNonNull(mapper, "mapper");
    return subscriber -> subscribe(Mapping.of(mapper, sql.text()), subscriber);
  }

  private <T> void subscribe(Mapping<T> mapping, Flow.Subscriber<? super T> subscriber) {
    Deadline deadline = Deadline.after(limit);
    if (client instanceof Pinned pinned && pinned.isTransaction()) {
      new PagedStream<>(pinned, sql, mapping, deadline, subscriber).start();
    } else {
      client.stream(
          StreamJob.rows(client.engine, sql, mapping, subscriber), client.defectOf(sql), deadline);
    }
  }

  @Override
  public <T> Stream<T> stream(Class<T> type) {
    return stream(Mapping.of(type, sql.text()));
  }

  @Override
  public <T extends @Nullable Object> Stream<T> stream(Function<Row, T> mapper) {
    return stream(Mapping.of(mapper, sql.text()));
  }

  private <T> Stream<T> stream(Mapping<T> mapping) {
    client.engine.requireBlockable();
    BlockingReader<T> reader = new BlockingReader<>(client.engine, READ_AHEAD);
    subscribe(mapping, reader);
    return StreamSupport.stream(
            Spliterators.spliteratorUnknownSize(reader, Spliterator.ORDERED), false)
        .onClose(reader::close);
  }

  /** The SQL, and never an argument. */
  @Override
  public String toString() {
    return sql.text();
  }
}
