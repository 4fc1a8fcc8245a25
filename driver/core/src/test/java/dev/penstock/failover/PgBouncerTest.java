package dev.penstock.failover;

import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Tx;
import dev.penstock.testkit.PgBouncer;
import dev.penstock.testkit.PostgresServer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.AdbaSessionProperty.TransactionIsolation;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A real PgBouncer in transaction mode, with two backends for all clients. */
@ParameterizedClass(name = "prepared statements: {0}")
@ValueSource(booleans = {false, true})
class PgBouncerTest extends Fixture {
  private static final Map<String, String> TWO_BACKENDS =
      Map.of("default_pool_size", "2", "server_round_robin", "1", "auth_type", "trust");
  private static final String TENANT = "current_setting('app.tenant', true)";

  @AutoClose private static final PostgresServer server = PostgresServer.start();

  @AutoClose
  private static final PgBouncer plain = PgBouncer.withoutPreparedStatements(server, TWO_BACKENDS);

  @AutoClose
  private static final PgBouncer tracking = PgBouncer.withPreparedStatements(server, TWO_BACKENDS);

  @AutoClose private static final Database direct = Penstock.connect(server.url());

  @Parameter boolean prepared;

  public enum Mood {
    CALM,
    CROSS
  }

  public record Pet(String name, Mood mood) {}

  public record Note(int n) {}

  @BeforeAll
  static void createSchema() {
    await(
        direct.script(
            """
            create type mood as enum ('calm', 'cross');
            create type pet as (name text, mood mood);
            create table note (n int, tenant text default current_setting('app.tenant', true))
            """));
  }

  @BeforeEach
  void emptyTable() {
    await(direct.script("truncate note"));
  }

  @ParameterizedTest
  @EnumSource
  void theDefaultSettingsLogInToADefaultPgBouncer(Api api) {
    var bouncer =
        closeAfterTest(
            prepared
                ? PgBouncer.withPreparedStatements(server, Map.of())
                : PgBouncer.withoutPreparedStatements(server, Map.of()));
    assertThat(api.ask(open(server, "", bouncer.port()), "select 'in'")).isEqualTo("in");
  }

  @Test
  void manyClientsNeverGetAnothersAnswersOrSettings() {
    List<Database> clients =
        IntStream.range(0, 6).mapToObj(i -> open(tenant("t" + i).maxConnections(2))).toList();
    var checks = new ArrayList<Runnable>();
    for (int round = 0; round < 40; round++) {
      for (int i = 0; i < clients.size(); i++) {
        Database db = clients.get(i);
        String select = "select '%s:' || %s || ':' || ".formatted(i, TENANT);
        String expected = "%s:t%s:%s".formatted(i, i, round);
        List<CompletableFuture<String>> answers =
            List.of(
                db.sql(select + "$1::int", round).one(String.class),
                Api.ADBA.submit(db, select + round),
                Api.EVERYDAY.submit(db, "select 1 / 0").exceptionally(failure -> expected),
                inTransaction(db, Tx.defaults(), select + "$1::int", round));
        answers.forEach(answer -> checks.add(() -> assertThat(await(answer)).isEqualTo(expected)));
      }
    }
    checks.forEach(Runnable::run);
    assertNoBackendKeepsASetting();
  }

  @Test
  void settingsApplyToEveryKindOfWork() {
    Database db = open(tenant("acme"));
    String insert = "insert into note (n) values ($1)";
    await(db.sql(insert, 1).count());
    await(db.transaction(tx -> tx.sql(insert, 2).count()));
    await(db.batch(insert, List.of(3, 4)));
    await(db.atomically(db.sql(insert, 5), db.sql(insert, 6)));
    await(db.script("insert into note (n) values (7); insert into note (n) values (8)"));
    await(db.copyIn("note", Note.class, List.of(new Note(9))));
    await(db.copyIn("copy note (n) from stdin", new ByteArrayInputStream("10\n".getBytes(UTF_8))));
    Api.ADBA.ask(db, "insert into note (n) values (11) returning ''");
    assertThat(await(direct.sql("select tenant from note").list(String.class)))
        .hasSize(11)
        .containsOnly("acme");

    var copied = new ByteArrayOutputStream();
    await(db.copyOut("copy (select " + TENANT + ") to stdout", copied));
    assertThat(copied.toString(UTF_8)).isEqualTo("acme\n");
    try (var rows =
        db.sql("select " + TENANT + " from generate_series(1, 1000)").stream(String.class)) {
      assertThat(rows).hasSize(1000).containsOnly("acme");
    }
    assertNoBackendKeepsASetting();
  }

  @Test
  void readOnlyAppliesToEveryKindOfWork() {
    Database db = open(pooled().property(AdbaSessionProperty.READ_ONLY, true));
    String insert = "insert into note (n) values (1) returning ''";
    for (Api api : Api.values()) {
      assertFails(api.submit(db, insert), "25006");
    }
    assertFails(db.transaction(tx -> tx.sql(insert).count()), "25006");
    assertFails(db.batch("insert into note (n) values ($1)", List.of(1, 2)), "25006");
    assertFails(db.atomically(db.sql(insert)), "25006");
    assertFails(db.script(insert), "25006");
    assertFails(db.copyIn("note", Note.class, List.of(new Note(1))), "25006");
    assertThat(await(open(pooled()).sql(insert).count())).isOne();
  }

  @Test
  void theIsolationLevelAppliesUnlessATransactionNamesAnother() {
    Database db =
        open(
            pooled()
                .property(
                    AdbaSessionProperty.TRANSACTION_ISOLATION, TransactionIsolation.SERIALIZABLE));
    String level = "select current_setting('transaction_isolation')";
    for (Api api : Api.values()) {
      assertThat(api.ask(db, level)).isEqualTo("serializable");
      assertThat(api.ask(open(pooled()), level)).isEqualTo("read committed");
    }
    assertThat(await(inTransaction(db, Tx.defaults(), level))).isEqualTo("serializable");
    assertThat(await(inTransaction(db, Tx.repeatableRead(), level))).isEqualTo("repeatable read");
    assertThat(await(db.batch(level + " where $1", List.of(true), String.class)))
        .containsExactly("serializable");
    try (var rows = db.sql(level).stream(String.class)) {
      assertThat(rows).containsExactly("serializable");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void enumsAndCompositesAreLookedUp(boolean withSettings) {
    Database db = open(withSettings ? tenant("acme") : pooled());
    Pet pet = new Pet("Rex", Mood.CROSS);
    for (int i = 0; i < 3; i++) {
      assertThat(await(db.sql("select $1::mood", Mood.CALM).one(Mood.class))).isEqualTo(Mood.CALM);
      Pet echoed = await(db.sql("select $1::pet", pet).one(row -> row.get(0, Pet.class)));
      assertThat(echoed).isEqualTo(pet);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTimeoutUndoesItsStatementAndReachesNobodyElse(boolean withSettings) {
    Database db = open(withSettings ? tenant("acme") : pooled());
    var slow =
        db.sql("insert into note (n) select 1 from pg_sleep(30)").timeout(Duration.ofMillis(200));
    var neighbour = Api.ADBA.submit(open(pooled()), "select 'fine' from pg_sleep(0.3)");
    assertFails(slow.count(), "57014");
    assertThat(await(neighbour)).isEqualTo("fine");
    assertThat(await(db.sql("table note").count())).isZero();
    assertNoBackendKeepsASetting();
  }

  @Test
  void whatWouldOutlastATransactionIsRefused() {
    Database db = open(pooled());
    assertFails(db.session(session -> session.sql("select 1").count()), "0A000");
    assertFails(db.listen("news", notification -> {}, () -> {}), "0A000");
    assertFails(db.sql("listen news").count(), "0A000");
    assertFails(db.sql("set app.tenant = 'x'").count(), "0A000");
    assertFails(db.transaction(tx -> tx.sql("set app.tenant = 'x'").count()), "0A000");
    await(db.transaction(tx -> tx.sql("set local app.tenant = 'x'").count()));
    assertNoBackendKeepsASetting();
  }

  @Test
  void vacuumRunsOnlyWhereNoSettingsNeedATransaction() {
    await(open(pooled()).sql("vacuum note").count());
    assertFails(open(tenant("acme")).sql("vacuum note").count(), "25001");
  }

  private static CompletableFuture<String> inTransaction(
      Database db, Tx options, String sql, Object... arguments) {
    return db.transaction(options, tx -> tx.sql(sql, arguments).one(String.class));
  }

  /** Two open transactions hold both backends. */
  private void assertNoBackendKeepsASetting() {
    Database db = open(pooled());
    String sql = "select concat(" + TENANT + ", current_setting('statement_timeout'))";
    List<String> found =
        db.transactionBlocking(
            first ->
                List.of(
                    await(first.sql(sql).one(String.class)),
                    await(db.transaction(second -> second.sql(sql).one(String.class)))));
    assertThat(found).containsOnly("0");
  }

  @Test
  void aStringFollowsItsColumnThroughAnotherProgramsChangeOfType() {
    await(direct.script("drop table if exists code; create table code (x int)"));
    String store = "insert into code values ($1) returning x::text";
    Database db = open(pooled().maxConnections(1));
    for (int i = 0; i < 6; i++) {
      await(db.sql(store, "1").one(String.class));
    }

    await(direct.script("alter table code alter x type text"));

    for (Database client : List.of(db, db, db, open(pooled()))) {
      assertThat(await(client.sql(store, "007").one(String.class))).isEqualTo("007");
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachClientReadsALiteralInItsOwnZone(Api api) {
    String midnight = "select (timestamptz '2020-01-01 00:00' at time zone 'UTC')::text";
    Database tokyo = open(pooled().setting("timezone", "Asia/Tokyo"));
    Database utc = open(pooled().setting("timezone", "UTC"));

    for (int i = 0; i < 4; i++) {
      assertThat(api.ask(tokyo, midnight)).isEqualTo("2019-12-31 15:00:00");
      assertThat(api.ask(utc, midnight)).isEqualTo("2020-01-01 00:00:00");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCreateThroughThePoolShadowsWhatThePoolerHasPrepared(Api api) {
    String name = "shadowed_" + api + prepared;
    Database db = open(pooled());
    await(db.script("create function %s(numeric) returns text return 'old'".formatted(name)));
    for (int i = 0; i < 4; i++) {
      api.ask(db, "select " + name + "(1)");
    }

    await(db.script("create function %s(int) returns text return 'new'".formatted(name)));

    for (int i = 0; i < 4; i++) {
      assertThat(api.ask(db, "select " + name + "(1)")).isEqualTo("new");
    }
  }

  private Database.Builder tenant(String name) {
    return pooled().setting("app.tenant", name);
  }

  private Database.Builder pooled() {
    return Penstock.builder()
        .url(
            prepared
                ? url(server, "transaction_pooling=true&statement_cache_size=64", tracking.port())
                : url(server, "transaction_pooling=true", plain.port()));
  }
}
