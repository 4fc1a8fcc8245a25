package dev.penstock.tenants;

import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.settle;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import dev.penstock.everyday.Recorder;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of work on {@link SqlClient#with} runs under its settings, which end with it. */
class CallSettingsTest extends Fixture {
  private static final String CONTEXT = "select public.context()";
  private static final String SET = "o'neil; -- clerk north Asia/Tokyo 20s";

  /** The enum is new to each pool, so that its lookup comes between the settings and the work. */
  private static final String NOTE = "insert into note (mood) values ($1)";

  private static final String PLAIN_NOTE = "insert into note default values";

  public enum Mood {
    CALM
  }

  public record Note(Mood mood) {}

  private Database db;
  private SqlClient tenant;
  private String unset;

  @BeforeEach
  void createSchema() {
    recreateSchema(
        """
        drop schema if exists north, south, clerk, auditor cascade;
        create function context() returns text stable return concat_ws(' ',
          nullif(current_setting('app.tenant', true), ''), current_user, current_setting('search_path'),
          current_setting('TimeZone'), current_setting('statement_timeout'));
        create type mood as enum ('CALM');
        create schema north create table note (mood public.mood, context text default public.context());
        create procedure north.twice() language plpgsql as
          'begin insert into note default values; commit; insert into note default values; end';
        create procedure north.once() language sql as 'insert into north.note default values';
        grant usage on schema north to public;
        grant all on north.note to public
        """);
    db = open(1, Duration.ZERO);
    unset = context(db);
    tenant = asTenant(db);
  }

  private static SqlClient asTenant(SqlClient client) {
    return client
        .with("app.tenant", "o'neil; --")
        .with("role", "clerk")
        .with("search_path", "north")
        .with("TimeZone", "Asia/Tokyo")
        .with("statement_timeout", "20s");
  }

  private static String context(SqlClient client) {
    return await(client.sql(CONTEXT).one(String.class));
  }

  private static List<String> takeNotes() {
    return await(admin.sql("delete from north.note returning context").list(String.class));
  }

  /** Each stores two notes. */
  private static Map<String, Function<SqlClient, CompletionStage<?>>> kindsOfWork() {
    var kinds = new LinkedHashMap<String, Function<SqlClient, CompletionStage<?>>>();
    String two = NOTE + ", ($1)";
    String returning = two + " returning mood";
    kinds.put("statement", c -> c.sql(two, Mood.CALM).count());
    kinds.put("new result type", c -> c.sql(returning.replace("$1", "null")).count());
    kinds.put("timed", c -> c.sql(two, Mood.CALM).timeout(ofMinutes(1)).count());
    kinds.put("batch", c -> c.batch(NOTE, List.of(Mood.CALM, Mood.CALM)));
    kinds.put("batch of calls", c -> c.batch("call once()", List.of(new Object[0], new Object[0])));
    kinds.put("stream", c -> Recorder.all(c.sql(returning, Mood.CALM).publish(Mood.class)));
    kinds.put(
        "copy of rows",
        c -> c.copyIn("note", Note.class, Collections.nCopies(2, new Note(Mood.CALM))));
    kinds.put(
        "copy of bytes",
        c ->
            c.copyIn(
                "copy note (mood) from stdin",
                new ByteArrayInputStream("CALM\nCALM\n".getBytes(UTF_8))));
    kinds.put(
        "copy out",
        c -> Recorder.all(c.copyOut("copy (" + returning.replace("$1", "null") + ") to stdout")));
    kinds.put("script", c -> c.script(PLAIN_NOTE + ";" + PLAIN_NOTE));
    kinds.put("atomically", c -> c.atomically(c.sql(NOTE, Mood.CALM), c.sql(PLAIN_NOTE)));
    kinds.put("atomic body", c -> c.atomically(tx -> tx.sql(two, Mood.CALM).count()));
    kinds.put(
        "transaction",
        c ->
            c.transaction(
                tx -> tx.sql(PLAIN_NOTE).count().thenCompose(n -> tx.sql("call once()").count())));
    kinds.put(
        "savepoint",
        c -> c.transaction(tx -> tx.transaction(in -> in.sql(two, Mood.CALM).count())));
    return kinds;
  }

  @Test
  void theyHoldForEveryKindOfWorkAndEndWithIt() {
    kindsOfWork()
        .forEach(
            (kind, work) -> {
              Database fresh = open(1, Duration.ZERO);
              for (int run = 0; run < 2; run++) {
                assertThat(settle(work.apply(asTenant(fresh)))).as(kind).isNull();
                assertThat(takeNotes()).as(kind).containsExactly(SET, SET);
                assertThat(context(fresh)).as("after a %s", kind).isEqualTo(unset);
              }
              fresh.close();
            });
  }

  @Test
  void insideATransactionTheyEndWithTheirCall() {
    kindsOfWork()
        .forEach(
            (kind, work) -> {
              String after =
                  db.transactionBlocking(
                      tx -> {
                        assertThat(settle(work.apply(asTenant(tx)))).as(kind).isNull();
                        return context(tx);
                      });
              assertThat(takeNotes()).as(kind).containsExactly(SET, SET);
              assertThat(after).as("after a %s", kind).isEqualTo(unset);
            });
  }

  @Test
  void everyIsolationLevelTakesThem() {
    for (Tx options :
        List.of(Tx.readCommitted(), Tx.repeatableRead(), Tx.serializable().readOnly())) {
      assertThat(tenant.transactionBlocking(options, CallSettingsTest::context)).isEqualTo(SET);
    }
  }

  @Test
  void aStreamThatOwnsATransactionHasThemOnEveryPage() {
    try (var rows =
        tenant.streamInTransaction(
            Tx.repeatableRead(),
            tx -> tx.sql(CONTEXT + " from generate_series(1, 3000)").stream(String.class))) {
      assertThat(rows).hasSize(3000).containsOnly(SET);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "call twice()",
        "do 'begin " + PLAIN_NOTE + "; commit; " + PLAIN_NOTE + "; end'",
        PLAIN_NOTE + "; commit; " + PLAIN_NOTE
      })
  void workThatCommitsMidwayKeepsThemOrIsRefusedBehindAPooler(String sql) {
    CompletableFuture<?> work =
        sql.startsWith("insert") ? tenant.script(sql) : tenant.sql(sql).count();

    if (path == Path.DIRECT) {
      await(work);
      assertThat(takeNotes()).containsExactly(SET, SET);
    } else {
      assertThat(assertFails(work, "0A000")).hasMessageContaining("transaction_pooling");
      assertThat(takeNotes()).isEmpty();
    }
    assertThat(context(db)).isEqualTo(unset);
  }

  @Test
  void aSettingThatIsRefusedStopsItsWork() {
    kindsOfWork()
        .forEach(
            (kind, work) -> {
              SqlClient nobody = db.with("search_path", "north").with("role", "nobody_at_all");
              assertThat(settle(work.apply(nobody))).as(kind).hasMessageContaining("nobody_at_all");
              assertThat(takeNotes()).as(kind).isEmpty();
            });
    assertThat(context(db)).isEqualTo(unset);
  }

  @Test
  void aClientIsImmutableAndALaterValueWins() {
    SqlClient other = tenant.with("APP.tenant", 42);

    assertThat(context(other)).startsWith("42 clerk");
    assertThat(context(tenant)).isEqualTo(SET);
    assertThat(context(db)).isEqualTo(unset);
  }

  @Test
  void queriesOfSeveralClientsKeepTheirOwnInOneTransaction() {
    String note = "insert into north.note default values";

    await(db.atomically(tenant.sql(note), db.sql(note), tenant.with("app.tenant", 2).sql(note)));

    assertThat(takeNotes()).containsExactly(SET, unset, SET.replace("o'neil; --", "2"));
  }

  @Test
  void namesAndValuesAreNotInTheTextThatTheServerRuns() {
    String running = "select query from pg_stat_activity where pid = pg_backend_pid()";
    assertThat(await(db.with("app.tenant", "secret").sql(running).one(String.class)))
        .isEqualTo(running);

    String odd = "\\'; \" $1 \n";
    String read = "select current_setting('app.tenant')";
    assertThat(await(db.with("app.tenant", odd).sql(read).one(String.class))).isEqualTo(odd);
    assertThat(
            await(
                db.with("app.tenant", odd)
                    .<String>transaction(Tx.serializable(), tx -> tx.sql(read).one(String.class))))
        .isEqualTo(odd);
  }

  @Test
  void aStatementTimeoutStopsItsOwnStatementOnly() {
    var impatient = db.with("statement_timeout", 100).sql("select pg_sleep(600)").count();
    var patient = db.sql("select pg_sleep(0.2)").count();

    assertFails(impatient, "57014");
    assertThat(await(patient)).isOne();
  }

  @Test
  void aCachedStatementCarriesNoMeaningOver() {
    await(
        admin.script(
            """
            create schema south create view place as select 'south' as name;
            create view north.place as select 7 as name;
            create schema authorization clerk create view place as select 'the clerk''s' as name;
            create schema authorization auditor create view place as select 'the auditor''s' as name;
            grant usage on schema south to public
            """));
    Database far = open(1, ofMillis(2));
    String place = "select name from place";
    String midnight = "select (timestamptz '2020-01-01' at time zone 'UTC')::text";
    Map<Query, Object> meanings =
        Map.of(
            far.with("search_path", "north").sql(place), 7,
            far.with("search_path", "south").sql(place), "south",
            far.with("role", "clerk").sql(place), "the clerk's",
            far.with("role", "auditor").sql(place), "the auditor's",
            far.with("TimeZone", "Asia/Tokyo").sql(midnight), "2019-12-31 15:00:00",
            far.with("TimeZone", "UTC").sql(midnight), "2020-01-01 00:00:00");

    assertInBursts(meanings);
  }

  @Test
  void anIsolationLevelHoldsInABacklogToo() {
    Database far = open(1, ofMillis(2));
    String level = "select current_setting('transaction_isolation')";

    assertInBursts(
        Map.of(
            far.with("default_transaction_isolation", "serializable").sql(level), "serializable",
            far.sql(level), "read committed"));
  }

  /** The first bursts run each statement alone, and the later ones let them share. */
  private static void assertInBursts(Map<Query, Object> meanings) {
    for (int burst = 0; burst < 4; burst++) {
      var checks = new ArrayList<Runnable>();
      for (int i = 0; i < 4; i++) {
        meanings.forEach(
            (query, meaning) -> {
              var answer = query.one(Object.class);
              checks.add(() -> assertThat(await(answer)).isEqualTo(meaning));
            });
      }
      checks.forEach(Runnable::run);
    }
  }

  @Test
  void aSettingThatWouldGarbleValuesIsRefusedAtOnce() {
    assertThatThrownBy(() -> context(db.with("client_encoding", "LATIN1")))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("builder's setting()");
    assertThatThrownBy(() -> context(db.with("app.tenant", "a\0b")))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
