package dev.penstock.contract;

import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static jdk.incubator.sql2.AdbaDataSourceProperty.MAX_RESOURCES;
import static jdk.incubator.sql2.TransactionOutcome.COMMIT;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.List;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cached statement must mean what the same SQL would mean if it were sent afresh. */
class CachedMeaningTest extends Fixture {
  private static final String STORE = "insert into v values ($1) returning x";

  @Test
  void stringFollowsItsColumnThroughAChangeOfType() {
    observer.run("create table v (x real)");
    String store = "insert into v values ($1) returning x::text::numeric";
    await(value(session, store, "1.5"));
    await(value(session, store, "1.5"));
    observer.run("alter table v alter x type numeric");
    assertThat(await(value(session, store, "1234567.891")))
        .isEqualTo(new BigDecimal("1234567.891"));
  }

  @Test
  void stringIsNotReadByATypeThatWasInferredForANull() {
    observer.run("create table v (x int)");
    String store = "insert into v values ($1) returning x::text";
    await(value(session, store, (Object) null));
    observer.run("alter table v alter x type text");
    assertThat(await(value(session, store, "007"))).isEqualTo("007");
  }

  @Test
  void stringsInAListAreNotReadByTheTypeThatTheirColumnHad() {
    observer.run("create table v (x int[])");
    String store = "insert into v values ($1) returning x::text";
    for (int i = 0; i < 3; i++) {
      assertThat(await(value(session, store, List.of("007")))).isEqualTo("{7}");
    }
    observer.run("alter table v alter x type text[]");
    assertThat(await(value(session, store, List.of("007")))).isEqualTo("{007}");
  }

  @Test
  void stringsForTextColumnsStayCached() {
    observer.run("create table v (x text)");
    for (int i = 0; i < 3; i++) {
      await(value(session, STORE, "a"));
    }
    String runs =
        "select generic_plans + custom_plans from pg_prepared_statements where statement = $1";
    assertThat(await(value(session, runs, STORE))).isEqualTo(3L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "set time zone 'Asia/Tokyo'",
        "select set_config('TimeZone', 'Asia/Tokyo', false)"
      })
  void literalsFollowTheTimeZoneWithinAPipelineAndAcrossBorrowers(String change) {
    setDatabaseDefault("timezone = 'UTC'");
    String midnight = "select timestamptz '2020-01-01 00:00'";
    OffsetDateTime utc = OffsetDateTime.parse("2020-01-01T00:00Z");
    DataSource pool = poolOfOne();
    try (Session first = attached(pool)) {
      assertThat(await(value(first, midnight))).isEqualTo(utc);
      execute(first, change);
      assertThat(await(value(first, midnight))).isEqualTo(utc.minusHours(9));
    }
    assertThat(await(value(attached(pool), midnight))).isEqualTo(utc);
  }

  @Test
  void oneBorrowersTemporaryTableDoesNotFailTheNextOnesTransaction() {
    DataSource pool = poolOfOne();
    try (Session first = attached(pool)) {
      execute(first, "create temp table mine as select 1 as a");
      await(value(first, "table mine"));
    }
    Session second = attached(pool);
    var transaction = second.transactionCompletion();
    execute(second, "create temp table mine as select 'two' as b, 2 as c");
    assertThat(await(value(second, "table mine"))).isEqualTo("two");
    assertThat(await(second.commitMaybeRollback(transaction))).isEqualTo(COMMIT);
  }

  @Test
  void statementsThatSqlPreparedDoNotPassToTheNextBorrower() {
    DataSource pool = poolOfOne();
    for (String prepare :
        new String[] {"prepare p as select 1", "do 'begin prepare p as select 1; end'"}) {
      try (Session first = attached(pool)) {
        await(execute(first, prepare));
      }
      try (Session second = attached(pool)) {
        assertFails(execute(second, "execute p"), "26000");
      }
    }
  }

  @Test
  void databasesOrderOfDayAndMonthIsKept() {
    setDatabaseDefault("datestyle = 'ISO, DMY'");
    assertThat(await(value(attached(builder()), "select $1::date", "01/02/2026")))
        .isEqualTo(LocalDate.of(2026, 2, 1));
  }

  private DataSource poolOfOne() {
    return open(builder().property(MAX_RESOURCES, 1));
  }
}
