package dev.penstock.r2dbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.testkit.Relay;
import io.r2dbc.spi.Clob;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.Result;
import io.r2dbc.spi.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

/** Back-pressure, and subscribers that leave or never come. */
class StreamingTest extends Fixture {
  private static final String MANY = "select generate_series(1, 20000)";

  /** Far more than the sockets' buffers hold, and than may be buffered. */
  private static final String HUGE = "select repeat('x', 100000) from generate_series(1, 3000)";

  private static final String WRITE =
      "insert into item (n) select generate_series(1, 2000) returning n";

  private static void awaitServerBlockedOnWriting(String pid) {
    String blocked =
        "select count(*) from pg_stat_activity where pid = $1 and wait_event = 'ClientWrite'";
    while (OTHER.sql(blocked, Integer.valueOf(pid)).one(Long.class).join() == 0) {
      Thread.onSpinWait();
    }
  }

  @Test
  void theServerWaitsForDemand() {
    String pid = text(connection, "select pg_backend_pid()");

    StepVerifier.create(column(sql(HUGE), String.class).map(String::length), 1)
        .expectNext(100_000)
        .then(() -> awaitServerBlockedOnWriting(pid))
        .thenRequest(Long.MAX_VALUE)
        .expectNextCount(2999)
        .verifyComplete();
  }

  @Test
  void rowsThatMustMakeWayAreBounded() {
    Result unread = await(sql(HUGE).execute());

    assertThat(text(connection, "select 1")).isEqualTo("1");
    Result rows = unread.filter(Result.RowSegment.class::isInstance);
    assertThat(assertFails(rows.map(row -> 1), "54000")).hasMessageContaining("fetchSize");
  }

  @Test
  void aResultCanBeReadAfterLaterStatementsAndTheClose() {
    Result early = await(sql(MANY).execute());
    List<? extends Result> collected = all(sql(MANY + ";" + MANY).execute());
    await(connection.close());

    assertThat(all(early.map(row -> row.get(0)))).hasSize(20_000);
    assertThat(all(collected.get(1).getRowsUpdated())).containsExactly(20_000L);
    assertThatThrownBy(() -> all(early.getRowsUpdated())).isInstanceOf(IllegalStateException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"first row", "first result", "no result", "at once"})
  void aWriteCommitsHoweverLittleOfItIsRead(String how) {
    switch (how) {
      case "first row" -> await(column(sql(WRITE), Integer.class));
      case "first result" -> await(sql(WRITE).execute());
      case "no result" -> await(Flux.from(sql(WRITE).execute()).then());
      default -> {
        Flux.from(sql(WRITE).execute()).subscribe().dispose();
        await(connection.close());
      }
    }

    assertThat(committed()).hasSize(2000);
  }

  @Test
  void noRowOfAWriteIsSeenBeforeItsCommitFails() {
    run("insert into item (n) values (2000)");

    assertFails(column(sql(WRITE), Integer.class).next(), "23505");
    assertFails(Mono.from(sql(WRITE).execute()), "23505");
  }

  @Test
  void cancellingTouchesNeitherNeighbourNorTransaction() {
    await(connection.beginTransaction());

    List<Object> seen =
        all(
            Flux.<Object>mergeSequential(
                column(sql(MANY), Integer.class).take(2),
                counts(sql(WRITE)),
                column(sql(MANY), Integer.class).next(),
                connection.commitTransaction()));

    assertThat(seen).containsExactly(1, 2, 2000L, 1);
    assertThat(committed()).hasSize(2000);
  }

  @Test
  void aStatementWhoseLobIsStillAwaitedIsWithdrawn() {
    Sinks.One<String> late = Sinks.one();
    Statement insert =
        sql("insert into item (n) values (length($1))").bind(0, Clob.from(late.asMono()));

    counts(insert).subscribe().dispose();
    late.tryEmitValue("x").orThrow();

    assertThat(text(connection, "select count(*) from item")).isEqualTo("0");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100})
  void statementsCanRunWhileRowsAreRead(int fetchSize) {
    await(connection.beginTransaction());
    Statement source = sql("select generate_series(1, 1500), repeat('x', 1000)");

    List<Long> inserted =
        all(
            column(source.fetchSize(fetchSize), Integer.class)
                .flatMap(n -> counts(sql("insert into item (n) values ($1)").bind(0, n)), 16));
    await(connection.commitTransaction());

    assertThat(inserted).hasSize(1500);
    assertThat(committed()).hasSize(1500);
  }

  @Test
  void aFetchSizeInATransactionReadsOnlyWhatIsWanted() {
    await(connection.beginTransaction());
    Statement endless = sql("select generate_series(1, 1e15::int8)").fetchSize(10);

    assertThat(all(column(endless, Long.class).take(25))).hasSize(25);
    assertThat(all(counts(sql(MANY).fetchSize(3000)))).containsExactly(20_000L);
    assertThat(text(connection, "select count(*) from pg_cursors where name <> ''")).isEqualTo("0");
    await(connection.commitTransaction());
  }

  @Test
  void aFetchSizeLeavesTheCountOfAWrite() {
    await(connection.beginTransaction());
    String write = "with two as (values (1), (2)) insert into item (n) select * from two";

    assertThat(all(counts(sql(write).fetchSize(1)))).containsExactly(2L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLobThatOutlastsItsTransactionLeavesTheNextAlone(boolean cancelled) {
    Sinks.One<String> late = Sinks.one();
    await(connection.beginTransaction());
    CompletableFuture<Long> insert =
        counts(sql("insert into item (n) values (length($1))").bind(0, Clob.from(late.asMono())))
            .next()
            .toFuture();
    if (cancelled) {
      insert.cancel(false);
    }
    await(connection.rollbackTransaction());
    await(connection.beginTransaction());

    late.tryEmitValue("x").orThrow();
    run("insert into item (n) values (7)");
    await(connection.commitTransaction());

    assertThat(insert).isCompletedExceptionally();
    assertThat(committed()).containsExactly(7);
  }

  @Test
  void pagesDoNotOutliveTheirTransaction() {
    await(connection.beginTransaction());
    Result unread = await(sql(MANY).fetchSize(10).execute());
    await(connection.commitTransaction());
    await(connection.beginTransaction());

    assertFails(unread.map(row -> 1), "25000");
    await(connection.commitTransaction());
  }

  @Test
  void aLossFailsTheStalledStream() {
    try (Relay relay = Relay.to(SERVER.host(), SERVER.port(), Duration.ZERO)) {
      Connection relayed = await(ConnectionFactories.get(url("penstock", relay.port())).create());
      Result stalled = await(relayed.createStatement(HUGE).execute());

      relay.cut();

      assertFails(stalled.map(row -> 1), "08006");
      assertFails(relayed.createStatement("select 1").execute(), "08006");
      await(relayed.close());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anyMixOfReadersOnOtherThreadsEndsWithAllWritesMade(boolean inTransaction) {
    Random random = new Random(7);
    List<Mono<?>> readers =
        IntStream.range(0, 300).<Mono<?>>mapToObj(n -> reader(n, random)).toList();
    await(connection.setAutoCommit(!inTransaction));

    all(Flux.fromIterable(readers).flatMap(each -> each.subscribeOn(Schedulers.parallel()), 8));
    await(connection.commitTransaction());

    assertThat(committed()).hasSize(300);
  }

  private Mono<?> reader(int n, Random random) {
    long size = 1 + random.nextInt(random.nextBoolean() ? 5 : 2000);
    Statement write =
        sql("with made as (insert into item (n) values ($1)) select generate_series(1, $2)")
            .bind(0, n)
            .bind(1, size);
    Statement read =
        sql("select generate_series(1, $1)").bind(0, size).fetchSize(200 * random.nextInt(2));
    Flux<Result> results =
        Flux.<Result>merge(write.execute(), read.execute()).publishOn(Schedulers.parallel());
    Function<Result, Publisher<Object>> rows = result -> result.map(row -> row.get(0));
    Consumer<Long> allCame = count -> assertThat(count).isEqualTo(2 * size);
    return switch (random.nextInt(5)) {
      case 0 -> results.then();
      case 1 -> results.next();
      case 2 -> results.flatMap(rows).take(1 + random.nextInt(900)).then();
      case 3 ->
          results.concatMap(rows).publishOn(Schedulers.parallel(), 16).count().doOnNext(allCame);
      default ->
          results
              .flatMap(
                  result -> result.filter(Result.RowSegment.class::isInstance).flatMap(Mono::just))
              .publishOn(Schedulers.parallel(), 64)
              .count()
              .doOnNext(allCame);
    };
  }

  @Test
  void aMappingThatFailsFailsOnlyItsReader() {
    RuntimeException bug = new IllegalStateException();
    Flux<Result> results = Flux.from(sql(MANY).execute());

    assertThatThrownBy(() -> all(results.concatMap(r -> r.flatMap(any -> Mono.error(bug)))))
        .isSameAs(bug);
    assertThatThrownBy(() -> all(results.concatMap(r -> r.map(row -> null))))
        .isInstanceOf(NullPointerException.class);
    assertThat(text(connection, "select 1")).isEqualTo("1");
  }
}
