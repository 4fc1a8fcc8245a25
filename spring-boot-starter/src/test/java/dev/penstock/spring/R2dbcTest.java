package dev.penstock.spring;

import static dev.penstock.spring.Applications.SERVER;
import static dev.penstock.spring.Applications.select;
import static dev.penstock.spring.Applications.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.api.Database;
import dev.penstock.r2dbc.PenstockConnectionFactory;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import java.util.List;
import java.util.function.BiFunction;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.r2dbc.autoconfigure.R2dbcAutoConfiguration;
import org.springframework.boot.r2dbc.autoconfigure.R2dbcTransactionManagerAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;

@Timeout(60)
class R2dbcTest {
  private static final String OURS = "penstockConnectionFactory";
  private static final String R2DBC_URL = SERVER.url().replace("postgresql:", "r2dbc:penstock:");

  private final ApplicationContextRunner boot =
      with(
          R2dbcAutoConfiguration.class,
          R2dbcTransactionManagerAutoConfiguration.class,
          TransactionAutoConfiguration.class);

  static class Ledger {
    private final DatabaseClient client;
    private final Database db;

    Ledger(DatabaseClient client, Database db) {
      this.client = client;
      this.db = db;
    }

    @Transactional
    public <T> Mono<T> inTransaction(BiFunction<DatabaseClient, Database, Mono<T>> body) {
      return body.apply(client, db);
    }
  }

  private static Mono<Long> write(Database db) {
    return Mono.fromFuture(() -> db.sql("insert into ledger values ('database')").count());
  }

  private static Mono<Void> write(DatabaseClient client) {
    return client.sql("insert into ledger values ('r2dbc')").then();
  }

  private static Mono<Integer> read(Database db) {
    return Mono.fromFuture(() -> db.sql("select 1").one(Integer.class));
  }

  private void withLedger(ThrowingConsumer<Ledger> test, String expected) {
    boot.withBean(Ledger.class)
        .run(
            context -> {
              assertThat(context).hasSingleBean(ConnectionFactory.class).hasBean(OURS);
              Database db = context.getBean(Database.class);
              db.script("drop table if exists ledger; create table ledger (way text)").join();
              test.accept(context.getBean(Ledger.class));
              assertThat(select(context, "array(select way from ledger order by way)"))
                  .isEqualTo(expected);
            });
  }

  @Test
  void aWriteOnTheDatabaseIsRefusedInAReactiveTransaction() {
    List<BiFunction<DatabaseClient, Database, Mono<Long>>> bodies =
        List.of(
            (client, db) -> write(db),
            (client, db) -> write(client).then(write(db)),
            (client, db) -> read(db).then(write(db)),
            (client, db) -> client.sql("select 1").fetch().all().concatMap(r -> write(db)).last(),
            (client, db) -> client.sql("select 1 / 0").then().onErrorComplete().then(write(db)));
    withLedger(
        ledger ->
            assertThat(bodies)
                .allSatisfy(
                    body ->
                        assertThatThrownBy(ledger.inTransaction(body)::block)
                            .hasMessageContaining("does not join the Spring transaction")),
        "{}");
  }

  @Test
  void theDatabaseReadsInAReactiveTransactionAndWritesAfterIt() {
    withLedger(
        ledger ->
            ledger
                .inTransaction(
                    (client, db) ->
                        TransactionSynchronizationManager.forCurrentTransaction()
                            .doOnNext(
                                transaction ->
                                    transaction.registerSynchronization(
                                        new TransactionSynchronization() {
                                          @Override
                                          public Mono<Void> afterCommit() {
                                            return write(db).then();
                                          }
                                        }))
                            .then(write(client))
                            .then(read(db))
                            .thenReturn(db))
                .flatMap(R2dbcTest::write)
                .block(),
        "{database,database,r2dbc}");
  }

  @Test
  void theApplicationsOwnFactoryOrUrlWins() {
    for (ApplicationContextRunner application :
        new ApplicationContextRunner[] {
          boot.withPropertyValues("spring.r2dbc.url=" + R2DBC_URL),
          boot.withBean(ConnectionFactory.class, () -> ConnectionFactories.get(R2DBC_URL))
        }) {
      application.run(
          context ->
              assertThat(context)
                  .hasSingleBean(ConnectionFactory.class)
                  .hasSingleBean(DatabaseClient.class)
                  .doesNotHaveBean(OURS));
    }
  }

  @Test
  void bootStillMakesItsJdbcDataSource() {
    with(DataSourceAutoConfiguration.class)
        .withPropertyValues(
            "spring.datasource.url=" + SERVER.jdbcUrl(),
            "spring.datasource.type=org.postgresql.ds.PGSimpleDataSource")
        .run(
            context ->
                assertThat(context)
                    .hasSingleBean(DataSource.class)
                    .hasSingleBean(Database.class)
                    .doesNotHaveBean(OURS));
  }

  @Test
  void thereIsNoFactoryWithoutTheModuleOrInAJdbcApplication() {
    for (Class<?> absent :
        new Class<?>[] {PenstockConnectionFactory.class, R2dbcAutoConfiguration.class}) {
      with()
          .withClassLoader(new FilteredClassLoader(absent))
          .run(context -> assertThat(context).hasSingleBean(Database.class).doesNotHaveBean(OURS));
    }
  }
}
