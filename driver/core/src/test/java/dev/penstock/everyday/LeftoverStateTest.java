package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.settle;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.contract.Stages;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No state crosses between callers. */
class LeftoverStateTest extends SharingFixture {
  private static final String LITTER = "select litter()";
  private static final String STATE = "select session_state()";
  private static final String LITTERED = "mine 7MB pg_monitor scratch locked 1 1";

  private static final String CLEAN = "4MB";

  @BeforeEach
  void createFunctions() {
    observer.run(
        """
        grant usage on schema public to public;
        create sequence numbers;
        grant all on numbers to public;
        create function litter() returns int language plpgsql as $$
        begin
          perform set_config('app.tenant', 'mine', false), set_config('work_mem', '7MB', false),
            pg_advisory_lock(7), nextval('numbers');
          create temporary table scratch ();
          perform set_config('role', 'pg_monitor', false);
          return 1;
        end $$;
        create view littering as select litter();
        create table watched (n int);
        create function litter_too() returns trigger language plpgsql as
          'begin perform litter(); return null; end';
        create trigger litter after insert on watched execute function litter_too();

        create function session_state() returns text stable language plpgsql as $$
        declare
          last bigint;
          current bigint;
        begin
          begin last := lastval(); exception when object_not_in_prerequisite_state then end;
          begin current := currval('numbers'); exception when object_not_in_prerequisite_state then end;
          return concat_ws(' ', nullif(current_setting('app.tenant', true), ''),
            current_setting('work_mem'), nullif(current_user, session_user),
            (select relname from pg_class where relnamespace = pg_my_temp_schema()),
            (select 'locked' from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()),
            last, current);
        end $$
        """);
  }

  enum Litterer {
    FUNCTION(db -> db.sql(LITTER).count()),
    VIEW(db -> db.sql("table littering").count()),
    TRIGGER(db -> db.sql("insert into watched values (1)").count()),
    FAILED_STATEMENT(db -> db.sql("select 1 / (litter() - 1)").count()),
    TIMED_STATEMENT(db -> db.sql(LITTER).timeout(ofMinutes(1)).count()),
    BATCH(db -> db.batch("select litter() where $1", List.of(true))),
    SCRIPT(db -> db.script("select 1; " + LITTER)),
    SCRIPT_THAT_LEAVES_A_BLOCK(db -> db.script(LITTER + "; commit; begin")),
    SESSION_AUTHORIZATION(db -> db.script("set session authorization pg_monitor")),
    STREAM(db -> Recorder.all(db.sql(LITTER).publish(int.class))),
    COPY_IN(db -> db.copyIn("copy watched from stdin", new ByteArrayInputStream(new byte[0]))),
    COPY_OUT(db -> Recorder.all(db.copyOut("copy (" + LITTER + ") to stdout"))),
    TRANSACTION(db -> db.transaction(tx -> tx.sql(LITTER).count())),
    ROLLBACK(db -> db.transaction(tx -> tx.sql(LITTER + " / 0").count())),
    ATOMICALLY(db -> db.atomically(db.sql(LITTER))),
    SESSION(db -> db.session(session -> session.sql(LITTER).count())),
    ADBA(
        db -> {
          try (Session session = db.dataSource().getSession()) {
            return session.operation(LITTER).submit().getCompletionStage();
          }
        });

    private final Function<Database, CompletionStage<?>> work;

    Litterer(Function<Database, CompletionStage<?>> work) {
      this.work = work;
    }
  }

  @Test
  void withinOneUseTheStateIsThere() {
    var state =
        single.transaction(
            tx -> tx.sql(LITTER).count().thenCompose(n -> tx.sql(STATE).one(String.class)));
    assertThat(await(state)).isEqualTo(LITTERED);
  }

  @Test
  void theNextCallerFindsNothingOnTheSameConnection() {
    int pid = pid(single);
    for (Litterer litterer : Litterer.values()) {
      long before = drawn();
      settle(litterer.work.apply(single));

      assertThat(await(single.sql(STATE).one(String.class)))
          .as("after %s", litterer)
          .isEqualTo(CLEAN);
      assertThat(drawn() - before)
          .as("runs of litter() in %s", litterer)
          .isEqualTo(litterer == Litterer.SESSION_AUTHORIZATION ? 0 : 1);
    }
    assertThat(pid(single)).isEqualTo(pid);
  }

  private static long drawn() {
    return (long) observer.run("select last_value - (not is_called)::int from numbers").get(0);
  }

  @Test
  void anAdbaSessionFindsNothingEither() {
    await(single.sql(LITTER).count());
    try (Session session = single.dataSource().getSession()) {
      var state = session.<String>outOperation(STATE).apply(row -> row.get(String.class));
      assertThat(await(state.submit().getCompletionStage())).isEqualTo(CLEAN);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {LITTER, "insert into watched values (1)"})
  void aFunctionOrTriggerThatSetsStateHasNoNeighbours(String sql) {
    Database pool = pool(1);
    teach(pool, STATE);
    var litters = new ArrayList<CompletableFuture<Long>>();
    var states = new ArrayList<CompletableFuture<String>>();

    for (int round = 0; round < 4; round++) {
      for (int i = 0; i < 3; i++) {
        litters.add(pool.sql(sql).count());
        states.add(pool.sql(STATE).one(String.class));
      }
      litters.forEach(Stages::await);
    }

    assertThat(states).map(Stages::await).containsOnly(CLEAN);
    assertThat(drawn()).isEqualTo(12);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"select * from guarded", "select 1::checked", "insert into checks values (1)"})
  void norHasAPolicyOrADomainThatSetsState(String sql) {
    observer.run(
        """
    create function mark() returns boolean language plpgsql as
      $$ begin perform set_config('app.tenant', 'mine', false); return true; end $$;
    create table guarded as select 1 as n;
    alter table guarded enable row level security;
    create policy marking on guarded using (mark());
    create domain checked as int check (mark());
    create domain rechecked as checked;
    create table checks (n rechecked);
    grant all on guarded, checks to public
    """);
    Database pool = pool(1);
    teach(pool, STATE);
    Query marking = pool.with("role", "pg_monitor").sql(sql);
    var states = new ArrayList<CompletableFuture<String>>();

    for (int round = 0; round < 4; round++) {
      var marks = new ArrayList<CompletableFuture<Long>>();
      for (int i = 0; i < 3; i++) {
        marks.add(marking.count());
        states.add(pool.sql(STATE).one(String.class));
      }
      marks.forEach(Stages::await);
    }

    assertThat(states).map(Stages::await).containsOnly(CLEAN);
  }

  @Test
  void stateThatHidesInAViewEndsWithItsFlight() {
    observer.run("create view hidden as select set_config('work_mem', '7MB', false)");
    Database pool = pool(1);
    teach(pool, "table hidden");

    assertThat(await(pool.sql(STATE).one(String.class))).isEqualTo(CLEAN);
    String limits =
        "select current_setting('statement_timeout') || current_setting('lock_timeout')";
    assertThat(await(pool.sql(limits).one(String.class))).isEqualTo("00");
  }

  @Test
  void aCustomSettingThatWasOnceUsedReadsAsEmpty() {
    Query tenant = single.sql("select current_setting('app.tenant', true)");
    assertThat(await(tenant.optional(String.class))).isEmpty();
    await(single.sql(LITTER).count());
    assertThat(await(tenant.optional(String.class))).contains("");
  }

  @Test
  void theResetKeepsPreparedStatementsAndTheBuildersSettings() {
    Database pool = open(builder().maxConnections(1).setting("work_mem", "5MB"));
    Query preparedAt =
        pool.sql(
            "select prepare_time::text from pg_prepared_statements where statement = $1", ECHO);
    await(echo(pool, 1));
    String first = await(preparedAt.one(String.class));

    await(pool.transaction(tx -> tx.sql("set work_mem = '7MB'").count()));
    await(echo(pool, 2));

    assertThat(await(preparedAt.one(String.class))).isEqualTo(first);
    assertThat(await(pool.sql(STATE).one(String.class))).isEqualTo("5MB");
  }

  /**
   * Dropping the temporary table needs a lock that another holds, and the wait for it times out.
   */
  @Test
  void aConnectionWhoseResetFailsIsNotLentAgain() {
    Database pool = open(builder().maxConnections(1).setting("lock_timeout", "20ms"));
    var stranger = new AtomicReference<CompletableFuture<Void>>();
    int pid =
        pool.sessionBlocking(
            session -> {
              await(session.sql(LITTER).count());
              String schema =
                  await(
                      session
                          .sql("select pg_my_temp_schema()::regnamespace::text")
                          .one(String.class));
              stranger.set(hold(db, "lock table " + schema + ".scratch in access share mode"));
              return pid(session);
            });

    assertThat(await(pool.sql(STATE).one(String.class))).isEqualTo(CLEAN);
    assertThat(pid(pool)).isNotEqualTo(pid);
    stranger.get().complete(null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          select pg_advisory_lock(1)                  | pg_advisory_xact_lock in a transaction
          select pg_try_advisory_lock(1)              | session()
          select set_config('app.tenant', 'a', false) | db.with(name, value)
          set app.tenant = 'a'                        | with()
          set role pg_monitor                         | with()
          create temporary table scratch ()           | session()
          select lastval()                            | RETURNING
          select currval('numbers')                   | RETURNING
          """)
  void whatCannotWorkAloneIsRefusedWithTheWayToDoIt(String sql, String cure) {
    assertThat(failsCleanly(db.sql(sql).count(), "0A000")).hasMessageContaining(cure);
  }
}
