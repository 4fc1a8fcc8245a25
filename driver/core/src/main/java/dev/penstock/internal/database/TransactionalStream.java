package dev.penstock.internal.database;

import dev.penstock.api.SqlClient;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Engine;
import dev.penstock.internal.engine.PacedWork;
import dev.penstock.internal.engine.Stage;
import java.util.Collections;
import java.util.Iterator;
import java.util.Spliterators;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * A blocking stream that owns a transaction. That commits at its end, and rolls back if it is
 * closed early.
 */
final class TransactionalStream<T extends @Nullable Object>
    extends Spliterators.AbstractSpliterator<T> implements PacedWork {
  private final Engine engine;
  private final BodyRun<?> run;
  private final BodyScope scope;
  private final AtomicBoolean ended = new AtomicBoolean();
  private Iterator<T> rows = Collections.emptyIterator();
  private volatile boolean reading = true;
  private volatile boolean stalled;

  private TransactionalStream(Engine engine, BodyRun<?> run, BodyScope scope) {
    super(Long.MAX_VALUE, ORDERED);
    this.engine = engine;
    this.run = run;
    this.scope = scope;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the callback does not throw
  static <T extends @Nullable Object> Stream<T> open(
      Engine engine, BodyRun<?> run, Function<SqlClient, Stream<T>> body) {
    run.startBlocking();
    BodyScope scope;
    try {
      scope = run.openBlocking();
    } catch (RuntimeException refusal) {
      run.finish();
      throw refusal;
    }
    TransactionalStream<T> reader = new TransactionalStream<>(engine, run, scope);
    engine.shutdown().watch(reader);
    scope.outcome.thenRun(reader::onEnded);
    try {
      Stream<T> source = body.apply(scope.client);
      reader.rows = source.iterator();
      reader.reading = false;
      return StreamSupport.stream(reader, false).onClose(source::close).onClose(reader::close);
    } catch (RuntimeException | Error thrown) {
      reader.end(Stage.unwrap(thrown));
      throw thrown;
    }
  }

  private void onEnded() {
    engine.shutdown().forget(this);
    run.finish();
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    reading = true;
    stalled = false;
    T row;
    try {
      if (!rows.hasNext()) {
        end(null);
        return false;
      }
      row = rows.next();
    } catch (RuntimeException | Error thrown) {
      end(Stage.unwrap(thrown));
      throw thrown;
    } finally {
      reading = false;
    }
    action.accept(row);
    return true;
  }

  private void end(@Nullable Throwable thrown) {
    Throwable failure = ended.compareAndSet(false, true) ? run.endBlocking(scope, thrown) : null;
    if (failure != null) {
      throw Stage.thrownHere(failure);
    }
  }

  private void close() {
    if (ended.compareAndSet(false, true)) {
      run.stop(Failures.of(Failures.CANCELLED, "The stream was closed before its end."));
    }
  }

  @Override
  public boolean checkStalled() {
    boolean was = stalled;
    stalled = !reading;
    return was && stalled;
  }

  @Override
  public void abandon(RuntimeException reason) {
    run.stop(Failures.of(Failures.NO_CONNECTION, String.valueOf(reason.getMessage())));
  }
}
