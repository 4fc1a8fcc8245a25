package dev.penstock.faults;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;
import java.io.OutputStream;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The application's code throws an exception, or an Error, at each place where it is called. */
class ThrowingCallbackTest extends Fixture {
  private static final String ROWS = "select generate_series(1, 1000)";

  private record Mood(String label) {}

  private record Picky(int n) {
    Picky {
      explode();
    }
  }

  private static volatile Throwable bomb;

  private static <T> T explode() {
    if (bomb instanceof Error error) {
      throw error;
    }
    throw (RuntimeException) bomb;
  }

  private static Named<Function<Database, CompletionStage<?>>> in(
      String place, Function<Database, CompletionStage<?>> call) {
    return Named.of(place, call);
  }

  static Stream<Named<Function<Database, CompletionStage<?>>>> places() {
    return Stream.of(
        in("a mapper", db -> db.sql(ROWS).list(row -> explode())),
        in("a record's constructor", db -> db.sql("select 1 as n").one(Picky.class)),
        in("a batch's record", db -> db.batch("select $1 as n", List.of(1, 2), Picky.class)),
        in("a codec's parser", db -> db.sql("select 'sad'::mood").one(Mood.class)),
        in("a codec's formatter", db -> db.sql("select $1::mood", new Mood("sad")).count()),
        in("a transaction", db -> db.transaction(ThrowingCallbackTest::insertAndExplode)),
        in(
            "a savepoint",
            db -> db.transaction(tx -> tx.transaction(ThrowingCallbackTest::insertAndExplode))),
        in("a session", db -> db.session(session -> explode())),
        in(
            "a COPY's rows",
            db -> db.copyIn("t", Work.Item.class, Stream.generate(() -> explode()))),
        in("a COPY's publisher", db -> db.copyIn("copy t from stdin", subscriber -> explode())),
        in("a COPY's output", db -> db.copyOut("copy (" + ROWS + ") to stdout", brokenOutput())),
        in("a stream's mapper", db -> read(db.sql(ROWS).publish(row -> explode()), new Reader<>())),
        in("onSubscribe", db -> read(db.sql(ROWS).publish(Integer.class), failingToSubscribe())),
        in("onNext", db -> read(db.sql(ROWS).publish(Integer.class), failingToRead())),
        in(
            "onNext in a transaction",
            db ->
                db.transaction(tx -> read(tx.sql(ROWS).publish(Integer.class), failingToRead()))));
  }

  @ParameterizedTest
  @MethodSource("places")
  void itFailsItsOwnWorkAndNoOther(Function<Database, CompletionStage<?>> call) {
    Database db =
        open(
            Site.builder(Transport.PLAIN)
                .maxConnections(1)
                .codec("mood", Mood.class, text -> explode(), mood -> explode()));

    // The second time, the statement is cached.
    for (Throwable thrown : List.of(new IllegalStateException(), new StackOverflowError())) {
      bomb = thrown;
      var before = db.sql("select 1").count();
      CompletionStage<?> own = call.apply(db);
      var after = db.sql("select 1").count();

      assertThat(Stream.iterate(failure(own), Objects::nonNull, Throwable::getCause))
          .contains(thrown);
      assertThat(await(before)).isEqualTo(await(after));
      assertUsable(db);
    }
    assertThat(Site.run("table t")).isEmpty();
  }

  private static CompletionStage<Object> insertAndExplode(SqlClient tx) {
    Work.insert(tx);
    return explode();
  }

  private static <T> CompletableFuture<List<T>> read(Flow.Publisher<T> rows, Reader<T> reader) {
    rows.subscribe(reader);
    return reader.end;
  }

  private static Reader<Integer> failingToSubscribe() {
    return new Reader<>() {
      @Override
      public void onSubscribe(Flow.Subscription given) {
        explode();
      }
    };
  }

  private static Reader<Integer> failingToRead() {
    return new Reader<>() {
      @Override
      public void onNext(Integer item) {
        explode();
      }

      @Override
      public void onError(Throwable failure) {
        super.onError(failure);
        explode();
      }
    };
  }

  private static OutputStream brokenOutput() {
    return new OutputStream() {
      @Override
      public void write(int oneByte) {
        explode();
      }
    };
  }
}
