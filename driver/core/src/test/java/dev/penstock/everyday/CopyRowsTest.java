package dev.penstock.everyday;

import static dev.penstock.config.PenstockDataSourceProperty.NETWORK_THREADS;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.penstock.api.CopyTarget;
import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** COPY in from records and arrays, in binary and as CSV. */
class CopyRowsTest extends Fixture {
  record Line(Integer n) {}

  record Loose(Object n) {}

  enum Form {
    BINARY_STREAM,
    CSV_STREAM,
    BINARY_PUBLISHER,
    CSV_PUBLISHER;

    <T> CompletableFuture<Long> copy(
        SqlClient client, String table, Class<T> type, Stream<T> rows) {
      CopyTarget plain = CopyTarget.of(table);
      CopyTarget target = this == CSV_STREAM || this == CSV_PUBLISHER ? plain.asCsv() : plain;
      return this == BINARY_PUBLISHER || this == CSV_PUBLISHER
          ? client.copyIn(target, type, new Feed<>(rows))
          : client.copyIn(target, type, rows);
    }
  }

  @ParameterizedTest
  @EnumSource
  void awkwardValuesArriveUnchanged(Form form) {
    enum Mood {
      GLAD
    }
    record Spot(String name, Integer floor) {}
    record Entry(
        long id,
        String freeText,
        BigDecimal price,
        Instant at,
        List<String> tags,
        Mood mood,
        Spot spot) {}
    observer.run(
        """
        create type mood as enum ('GLAD'); create type spot as (name text, floor int);
        create table entries (spot spot, mood mood, tags text[], at timestamptz, price numeric,
          untouched int default 7, free_text text, id int)
        """);
    var entries = new ArrayList<>(List.of(new Entry(0, null, null, null, null, null, null)));
    for (String text :
        List.of("", " ", "\\.", "\\N", "NULL", "a,b", "\"", "\r\n\\.\n", "\t\\", "é😀")) {
      entries.add(
          new Entry(
              entries.size(),
              text,
              new BigDecimal("-0.010"),
              Instant.parse("1999-12-31T23:59:59.999999Z"),
              Arrays.asList(text, null),
              Mood.GLAD,
              new Spot(text, null)));
    }
    assertThat(await(form.copy(db, "entries", Entry.class, entries.stream()))).isEqualTo(11);
    assertThat(
            await(
                db.sql("select * from entries where untouched = 7 order by id").list(Entry.class)))
        .isEqualTo(entries);
  }

  @ParameterizedTest
  @EnumSource
  void aLoneColumnThatLooksLikeTheEndOfDataIsData(Form form) {
    record Word(String word) {}
    observer.run("create table words (word text)");
    await(form.copy(db, "words", Word.class, Stream.of("\\.", "", null, "z").map(Word::new)));
    assertThat(observer.run("table words")).containsExactly("\\.", "", null, "z");
  }

  @ParameterizedTest
  @EnumSource
  void noRowsStoreNothing(Form form) {
    assertThat(await(form.copy(db, "t", Line.class, Stream.empty()))).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void aFailingSourceAbortsAndIsNamedWithItsRow(Form form) {
    int pid = pid(single);
    Stream<Line> rows = lines().peek(line -> Math.floorDiv(1, 20_000 - line.n()));
    assertThat(failsCleanly(form.copy(single, "t", Line.class, rows), "57014"))
        .hasMessageContaining("row 20000")
        .hasCauseInstanceOf(ArithmeticException.class);
    assertNothingStoredAndStillConnected(pid);
  }

  @ParameterizedTest
  @EnumSource
  void aRowThatTheServerRefusesIsNamedAndStopsAnEndlessSource(Form form) {
    int pid = pid(single);
    observer.run("alter table t add check (n <> 4321)");
    assertThat(failsCleanly(form.copy(single, "t", Line.class, lines()), "23514"))
        .hasMessageContaining("4321");
    assertNothingStoredAndStillConnected(pid);
  }

  @ParameterizedTest
  @EnumSource
  void aValueThatDoesNotFitIsNamedByRowAndColumn(Form form) {
    int pid = pid(single);
    Stream<Loose> rows = lines().map(line -> new Loose(line.n() == 4321 ? 1L << 40 : line.n()));
    assertThat(failsCleanly(form.copy(single, "t", Loose.class, rows), "22000", "22003"))
        .hasMessageContaining("4321")
        .hasMessageFindingMatch("\\bn\\b");
    assertNothingStoredAndStillConnected(pid);
  }

  @Test
  void arraysFillAllColumnsOrTheNamedOnes() {
    observer.run(
        """
        create table "Odd ""One\""" (gone int, "A b" int, "select" text);
        alter table "Odd ""One\""" drop gone
        """);
    String table = "public.\"Odd \"\"One\"\"\"";
    await(db.copyIn(table, Object[].class, List.<Object[]>of(new Object[] {1, "x"})));
    await(
        db.copyIn(
            CopyTarget.of(table, "select", "A b"),
            Object[].class,
            List.<Object[]>of(new Object[] {"y", 2})));
    assertThat(observer.run("select o::text from " + table + " o"))
        .containsExactly("(1,x)", "(2,y)");
  }

  @Test
  void aRowOfTheWrongWidthOrANullRowIsNamed() {
    for (Object[] bad : new Object[][] {{3}, {3, 3, 3}, null}) {
      List<Object[]> rows = Arrays.asList(new Object[] {1, 1}, new Object[] {2, 2}, bad);
      assertThat(failure(db.copyIn("t", Object[].class, rows))).hasMessageFindingMatch("(?i)row 3");
    }
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aTypeWithoutABinaryFormFallsBackToCsv() {
    record Grant(String item) {}
    observer.run("create table grants (item aclitem)");
    await(db.copyIn("grants", Grant.class, List.of(new Grant("everyday=r/everyday"))));
    assertThat(observer.run("select item::text from grants"))
        .containsExactly("everyday=r/everyday");
  }

  @Test
  void aWrongTargetFailsAndTheConnectionGoesOn() {
    record Stray(int n, int noSuchColumn) {}
    int pid = pid(single);
    observer.run("create view v as select n from t");
    List<Line> rows = List.of(new Line(1));
    failsCleanly(single.copyIn("v", Line.class, rows), "42809");
    failsCleanly(single.copyIn("absent", Line.class, rows), "42P01");
    assertThat(failure(single.copyIn("t", Stray.class, List.of(new Stray(1, 2)))))
        .hasMessageContaining("no_such_column");
    assertThatIllegalArgumentException().isThrownBy(() -> CopyTarget.of("t; drop table t"));
    assertNothingStoredAndStillConnected(pid);
  }

  @Test
  void inATransactionItSeesNewTablesAndRollsBackWithTheRest() {
    throwsState(
        "23505",
        () ->
            single.transactionBlocking(
                tx -> {
                  tx.script("create temporary table fresh (n int)");
                  tx.copyIn("fresh", Line.class, List.of(new Line(1)));
                  assertThat(await(tx.sql("insert into t table fresh").count())).isOne();
                  return tx.copyIn("t", Line.class, List.of(new Line(1))).join();
                }));
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aRoleThatMayOnlyInsertCanCopy() {
    observer.run("grant usage on schema public to pg_monitor; grant insert on t to pg_monitor");
    observer.run("alter table t alter arrival set default 0");
    db.sessionBlocking(
        session -> {
          session.sql("set role pg_monitor").count();
          return await(session.copyIn("t", Line.class, List.of(new Line(1))));
        });
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void aSourceMayBlockOnTheSameDatabase() {
    Database oneThread = open(builder().property(NETWORK_THREADS, 1));
    Stream<Line> rows =
        lines()
            .limit(3)
            .map(line -> oneThread.sql("select -$1::int as n", line.n()).one(Line.class).join());
    await(Form.BINARY_STREAM.copy(oneThread, "t", Line.class, rows));
    assertThat(observer.stored()).containsExactly(-1, -2, -3);
  }

  @Test
  void aQuerysPublisherFeedsACopy() {
    var rows = db.sql("select generate_series(1, 50000) as n").publish(Line.class);
    assertThat(await(db.copyIn("t", Line.class, rows))).isEqualTo(50_000);
  }

  @ParameterizedTest
  @EnumSource(names = {"BINARY_STREAM", "CSV_PUBLISHER"})
  void theSourceIsReadNoFasterThanTheServerTakesItAndCancellingStopsIt(Form form) {
    record Wide(String filler) {}
    observer.run(
        """
        create function wait() returns boolean language sql as 'select true from pg_advisory_xact_lock(1)';
        create table wide (filler text check (wait()))
        """);
    observer.closeGate();
    var read = new AtomicLong();
    var row = new Wide("x".repeat(1000));
    var copy =
        form.copy(
            single,
            "wide",
            Wide.class,
            Stream.generate(() -> row).peek(each -> read.incrementAndGet()));
    assertThat(plateau(read::get)).isLessThan(40_000);

    copy.cancel(true);
    observer.openGate();
    assertThat(await(single.sql("table wide").count())).isZero();
  }

  @Test
  void aGeneratedColumnMustBeLeftOutOfTheNamedOnes() {
    observer.run("create table doubled (n int, twice int generated always as (n * 2) stored)");
    List<Object[]> rows = List.<Object[]>of(new Object[] {1});
    assertThat(failure(db.copyIn("doubled", Object[].class, rows)))
        .hasMessageContaining("CopyTarget");
    await(db.copyIn(CopyTarget.of("doubled", "n"), Object[].class, rows));
    assertThat(observer.run("select twice from doubled")).containsExactly(2);
  }

  private static Stream<Line> lines() {
    return Stream.iterate(1, n -> n + 1).map(Line::new);
  }

  private void assertNothingStoredAndStillConnected(int pid) {
    assertThat(pid(single)).isEqualTo(pid);
    assertThat(observer.stored()).isEmpty();
  }
}
