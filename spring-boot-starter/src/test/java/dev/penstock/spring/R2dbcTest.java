package dev.penstock.spring;

import static dev.penstock.spring.Applications.SERVER;
import static dev.penstock.spring.Applications.select;
import static dev.penstock.spring.Applications.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.penstock.api.Database;
import dev.penstock.r2dbc.PenstockConnectionFactory;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import javax.sql.DataSource;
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
    public Mono<Void> writeBothWaysAndFail() {
      return client
          .sql("insert into ledger values ('r2dbc')")
          .then()
          .then(Mono.fromFuture(() -> db.sql("insert into ledger values ('database')").count()))
          .then(Mono.error(new IllegalStateException("undo")));
    }
  }

  @Test
  void databaseClientJoinsTransactionalAndDatabaseDoesNot() {
    boot.withBean(Ledger.class)
        .run(
            context -> {
              assertThat(context).hasSingleBean(ConnectionFactory.class).hasBean(OURS);
              context.getBean(Database.class).script("create table ledger (way text)").join();
              assertThatIllegalStateException()
                  .isThrownBy(context.getBean(Ledger.class).writeBothWaysAndFail()::block)
                  .withMessage("undo");
              assertThat(select(context, "select array_agg(way) from ledger"))
                  .isEqualTo("{database}");
            });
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
