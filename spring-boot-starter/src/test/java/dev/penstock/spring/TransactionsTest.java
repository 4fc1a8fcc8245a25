package dev.penstock.spring;

import static dev.penstock.spring.Applications.SERVER;
import static dev.penstock.spring.Applications.WITH_URL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.engine.Stage;
import dev.penstock.testkit.PgBouncer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The starter's Database inside a blocking Spring transaction. */
@Timeout(60)
class TransactionsTest {
  private static final String INSERT = "insert into entry values (1)";

  record Entry(int n) {}

  private final DataSourceTransactionManager manager =
      new DataSourceTransactionManager(
          new DriverManagerDataSource(SERVER.jdbcUrl(), SERVER.user(), SERVER.password()));

  private static void expectEntries(
      ApplicationContextRunner application, int count, ThrowingConsumer<Database> test) {
    application.run(
        context -> {
          Database db = context.getBean(Database.class);
          db.script(
                  """
                  drop schema if exists guarded cascade;
                  create schema guarded;
                  drop table if exists entry;
                  create table entry (n int);
                  create sequence guarded.ids;
                  create type guarded.mood as enum ('ok');
                  create function guarded.add() returns int language sql
                    as 'insert into entry values (1) returning n';
                  create procedure guarded.commit_and_add() language plpgsql
                    as 'begin commit; insert into entry values (1); end'
                  """)
              .join();
          test.accept(db);
          assertThat(db.sql("select count(*) from entry").one(Integer.class).join())
              .isEqualTo(count);
        });
  }

  private void inTransaction(int propagation, Runnable body) {
    TransactionTemplate template = new TransactionTemplate(manager);
    template.setPropagationBehavior(propagation);
    template.executeWithoutResult(status -> body.run());
  }

  private void inTransaction(Runnable body) {
    inTransaction(TransactionDefinition.PROPAGATION_REQUIRES_NEW, body);
  }

  private static void afterCommit(Runnable callback) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            callback.run();
          }
        });
  }

  private static void assertRefused(ThrowingCallable write) {
    assertThatThrownBy(write)
        .extracting(Stage::unwrap)
        .isInstanceOfSatisfying(
            PenstockException.class,
            refusal -> {
              assertThat(refusal).hasMessageContainingAll("Spring transaction", "db.transaction");
              assertThat(refusal.getSqlState()).isEqualTo("25006");
              assertThat(refusal.mayHaveRun()).isFalse();
            });
  }

  private static void assertOnlyReads(SqlClient db) {
    for (String sql :
        List.of(
            INSERT,
            "with added as (insert into entry values (1) returning n) select * from added",
            "select guarded.add()",
            "select guarded.add(), nextval('guarded.ids')",
            "select 'ok'::guarded.mood, guarded.add()",
            "explain analyze " + INSERT,
            "select 1 into guarded.copied",
            "truncate entry",
            "create table guarded.made ()",
            "call guarded.commit_and_add()",
            "do 'begin commit; insert into entry values (1); end'",
            "select lo_create(0)",
            "notify entries",
            "select pg_notify('entries', '')")) {
      assertRefused(() -> db.sql(sql).count().join());
      assertRefused(() -> db.sql(sql).timeout(Duration.ofMinutes(1)).count().join());
      assertRefused(() -> db.sql(sql).stream(row -> 1).toList());
      assertRefused(() -> db.script("select 1; " + sql).join());
      assertRefused(() -> db.atomically(db.sql("select 1"), db.sql(sql)).join());
    }
    assertRefused(() -> db.script("commit; select guarded.add()").join());
    assertRefused(() -> db.batch("insert into entry values ($1)", List.of(1, 2)).join());
    assertRefused(() -> db.batch("select guarded.add() + $1", List.of(1), Integer.class).join());
    assertRefused(() -> db.copyIn("entry", Entry.class, List.of(new Entry(1))).join());
    assertRefused(
        () ->
            db.copyIn("copy entry from stdin", new ByteArrayInputStream("1\n".getBytes(UTF_8)))
                .join());
    assertRefused(
        () ->
            db.copyOut("copy (select guarded.add()) to stdout", new ByteArrayOutputStream())
                .join());

    assertThat(db.sql("select 'insert' as update").one(String.class).join()).isEqualTo("insert");
    assertThat(db.sql("show server_encoding").one(String.class).join()).isEqualTo("UTF8");
    assertThat(db.sql("select nextval('guarded.ids')").one(Long.class).join()).isPositive();
    assertThat(db.batch("select 1 + $1", List.of(1), Integer.class).join()).containsExactly(2);
    assertThat(db.atomically(db.sql("select 1")).join()).containsExactly(1L);
    assertThat(db.copyOut("copy entry to stdout", new ByteArrayOutputStream()).join()).isZero();
    db.script("select 1; select 2").join();
    try (Stream<String> moods = db.sql("select 'ok'::guarded.mood").stream(String.class)) {
      assertThat(moods).containsExactly("ok");
    }
  }

  @Test
  void everyStandaloneWriteIsRefusedAndReadsRun() {
    expectEntries(WITH_URL, 0, db -> inTransaction(() -> assertOnlyReads(db)));
  }

  @Test
  void soItIsBehindAPooler() {
    try (PgBouncer pooler = PgBouncer.withoutPreparedStatements(SERVER, Map.of())) {
      expectEntries(
          WITH_URL.withPropertyValues(
              "penstock.url=" + SERVER.url().replace(":" + SERVER.port(), ":" + pooler.port()),
              "penstock.options.transaction_pooling=true",
              "penstock.settings.work_mem=5MB"),
          0,
          db -> inTransaction(() -> assertOnlyReads(db)));
    }
  }

  @Test
  void aSessionIsNoTransaction() {
    expectEntries(
        WITH_URL,
        1,
        db ->
            inTransaction(
                () -> {
                  assertRefused(() -> db.session(session -> session.sql(INSERT).count()).join());
                  db.sessionBlocking(
                      session -> {
                        session.sql("set work_mem = '5MB'").count().join();
                        assertOnlyReads(session);
                        return session.transaction(tx -> tx.sql(INSERT).count()).join();
                      });
                }));
  }

  @Test
  void aWriteThatAStageStartsIsRefusedOnAnyExecutor() {
    DatabaseCustomizer elsewhere = builder -> builder.executor(ForkJoinPool.commonPool());
    for (ApplicationContextRunner application :
        List.of(WITH_URL, WITH_URL.withBean(DatabaseCustomizer.class, () -> elsewhere))) {
      expectEntries(
          application,
          0,
          db ->
              inTransaction(
                  () -> {
                    // The lock keeps the read from ending before the write is chained to it.
                    String lock = "select 1 from pg_advisory_xact_lock(11)";
                    CompletableFuture<Long> write =
                        db.transactionBlocking(
                            tx -> {
                              tx.sql(lock).count().join();
                              return db.sql(lock).count().thenCompose(n -> db.sql(INSERT).count());
                            });
                    assertRefused(write::join);
                    CompletableFuture<Integer> reply = new CompletableFuture<>();
                    CompletableFuture<Long> afterReply =
                        db.sql("select 1")
                            .count()
                            .thenCompose(n -> reply)
                            .thenCompose(n -> db.sql(INSERT).count());
                    reply.completeOnTimeout(1, 30, TimeUnit.MILLISECONDS);
                    assertRefused(afterReply::join);
                    assertRefused(() -> db.transaction(tx -> db.sql(INSERT).count()).join());
                  }));
    }
  }

  @Test
  void whatAsksToCommitApartIsAllowed() {
    expectEntries(
        WITH_URL.withPropertyValues("penstock.max-connections=1"),
        5,
        db -> {
          Runnable write = () -> db.sql("select guarded.add()").count().join();
          inTransaction(
              () -> {
                db.sql("select 1").count().join();
                db.transaction(tx -> tx.sql(INSERT).count()).join();
                db.transactionBlocking(tx -> tx.atomically(tx.sql(INSERT)).join());
                inTransaction(TransactionDefinition.PROPAGATION_NOT_SUPPORTED, write);
                assertRefused(write::run);
              });
          inTransaction(TransactionDefinition.PROPAGATION_SUPPORTS, write);
          write.run();
        });
  }

  @Test
  void callbacksAfterTheCommitMayWriteUnlessTheyBeginAnotherTransaction() {
    expectEntries(
        WITH_URL,
        3,
        db -> {
          Runnable write = () -> db.sql(INSERT).count().join();
          inTransaction(() -> afterCommit(write));
          inTransaction(
              () -> {
                afterCommit(write);
                assertRefused(write::run);
              });
          inTransaction(
              () ->
                  TransactionSynchronizationManager.registerSynchronization(
                      new TransactionSynchronization() {
                        @Override
                        public void beforeCommit(boolean readOnly) {
                          assertRefused(write::run);
                        }

                        @Override
                        public void afterCompletion(int status) {
                          write.run();
                        }
                      }));
          Runnable inner =
              () -> {
                afterCommit(() -> {});
                assertRefused(write::run);
              };
          inTransaction(() -> afterCommit(() -> inTransaction(inner)));
        });
  }
}
