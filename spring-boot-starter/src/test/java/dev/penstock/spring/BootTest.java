package dev.penstock.spring;

import static dev.penstock.spring.Applications.SERVER;
import static dev.penstock.spring.Applications.WITHOUT_URL;
import static dev.penstock.spring.Applications.WITH_URL;
import static dev.penstock.spring.Applications.select;
import static dev.penstock.spring.Applications.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.r2dbc.PenstockConnectionFactory;
import io.micrometer.core.instrument.MeterRegistry;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ConnectionFactoryOptions;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetailsFactories;
import org.springframework.boot.docker.compose.core.ConnectionPorts;
import org.springframework.boot.docker.compose.core.ImageReference;
import org.springframework.boot.docker.compose.core.RunningService;
import org.springframework.boot.docker.compose.service.connection.DockerComposeConnectionSource;
import org.springframework.boot.health.autoconfigure.registry.HealthContributorRegistryAutoConfiguration;
import org.springframework.boot.health.contributor.CompositeHealthContributor;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.health.registry.HealthContributorRegistry;
import org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.export.simple.SimpleMetricsExportAutoConfiguration;
import org.springframework.boot.r2dbc.autoconfigure.R2dbcAutoConfiguration;
import org.springframework.boot.r2dbc.autoconfigure.R2dbcConnectionDetails;
import org.springframework.boot.r2dbc.autoconfigure.R2dbcInitializationAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.testcontainers.service.connection.ServiceConnection;
import org.springframework.boot.testcontainers.service.connection.ServiceConnectionAutoConfiguration;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** How the starter fits in with the rest of Boot. */
@Timeout(60)
@ExtendWith(OutputCaptureExtension.class)
class BootTest {
  private static final String NOWHERE = "penstock.url=postgresql://nobody@127.0.0.1:1/none";

  private static String nameOf(Database db) {
    return db.sql("show application_name").one(String.class).join();
  }

  private static Database own() {
    return Penstock.builder().url(SERVER.url()).setting("application_name", "own").build();
  }

  /** Reads a table that an init script makes. */
  static class Stock {
    final int count;

    Stock(Database db) {
      count = db.sql("table scripted").one(Integer.class).join();
    }
  }

  private static ApplicationContextRunner withScript(Path folder) throws IOException {
    Path script =
        Files.writeString(folder.resolve("schema.sql"), "create table scripted as select 7 n;");
    try (Database db = own()) {
      db.script("drop table if exists scripted").join();
    }
    return with(R2dbcAutoConfiguration.class, R2dbcInitializationAutoConfiguration.class)
        .withPropertyValues(
            "spring.sql.init.mode=always", "spring.sql.init.schema-locations=" + script.toUri());
  }

  @Test
  void aBeanThatUsesTheDatabaseStartsAfterTheInitScripts(@TempDir Path folder) throws IOException {
    withScript(folder)
        .withBean(Stock.class)
        .run(context -> assertThat(context.getBean(Stock.class).count).isEqualTo(7));
  }

  @Configuration(proxyBeanMethods = false)
  static class OwnFactory {
    @Bean
    ConnectionFactory factory(Database db) {
      return PenstockConnectionFactory.of(db);
    }
  }

  @Test
  void scriptsThatThemselvesNeedTheDatabaseMakeNoCycle(@TempDir Path folder) throws IOException {
    withScript(folder)
        .withUserConfiguration(OwnFactory.class)
        .run(context -> assertThat(select(context, "table scripted")).isEqualTo("7"));
    withScript(folder)
        .withBean(Database.class, BootTest::own)
        .run(context -> assertThat(select(context, "table scripted")).isEqualTo("7"));
  }

  @Test
  void aDatabaseOfTheApplicationsOwnDoesNotHideTheUrlInSilence(CapturedOutput log) {
    WITH_URL
        .withBean("reports", Database.class, BootTest::own)
        .run(
            context -> {
              assertThat(nameOf(context.getBean(Database.class))).isEqualTo("own");
              assertThat(nameOf(context.getBean("penstockDatabase", Database.class)))
                  .isNotEqualTo("own");
              assertThat(log).contains("penstock.url is set", "reports", "defaultCandidate");
            });
  }

  record Users(Database usual, @Qualifier("orderHistoryDatabase") Database history) {}

  @Test
  void eachNamedDatabaseHasItsBeansMetersAndHealth(CapturedOutput log) {
    DatabaseCustomizer small =
        new DatabaseCustomizer() {
          @Override
          public void customize(Database.Builder builder) {
            builder.maxConnections(2);
          }

          @Override
          public boolean appliesTo(String beanName) {
            return beanName.equals("orderHistoryDatabase");
          }
        };
    with(
            MetricsAutoConfiguration.class,
            CompositeMeterRegistryAutoConfiguration.class,
            SimpleMetricsExportAutoConfiguration.class,
            HealthContributorRegistryAutoConfiguration.class)
        .withPropertyValues(
            "penstock.databases.order-history.url=" + SERVER.url(),
            "penstock.databases.order-history.settings.application-name=history",
            "penstock.health-timeout=30s")
        .withBean(DatabaseCustomizer.class, () -> small)
        .withBean(Users.class)
        .run(
            context -> {
              Users users = context.getBean(Users.class);
              assertThat(nameOf(users.history)).isEqualTo("history");
              assertThat(users.usual)
                  .isSameAs(context.getBean("penstockDatabase"))
                  .isSameAs(context.getBean(Database.class));
              assertThat(context.getBean(TransactionManager.class))
                  .isSameAs(context.getBean("penstockTransactionManager"));
              var manager =
                  context.getBean(
                      "orderHistoryTransactionManager", PlatformTransactionManager.class);
              var id =
                  context
                      .getBean("orderHistoryReactiveDatabase", ReactiveDatabase.class)
                      .sql("select txid_current()")
                      .one(Long.class);
              new TransactionTemplate(manager)
                  .executeWithoutResult(status -> assertThat(id.block()).isEqualTo(id.block()));

              assertThat(
                      context.getBean(MeterRegistry.class).get("db.client.connection.max").gauges())
                  .map(
                      gauge ->
                          gauge.getId().getTag("db.client.connection.pool.name") + gauge.value())
                  .containsExactlyInAnyOrder("penstockDatabase10.0", "orderHistoryDatabase2.0");
              var all =
                  (CompositeHealthContributor)
                      context
                          .getBean(HealthContributorRegistry.class)
                          .getContributor("penstockDatabases");
              assertThat(
                      ((HealthIndicator) all.getContributor("orderHistoryDatabase"))
                          .health()
                          .getStatus())
                  .isEqualTo(Status.UP);
              assertThat(log).doesNotContain("penstock.url is set");
            });
  }

  @Test
  void aMistakeInANamedDatabaseIsReportedWithoutItsValue() {
    for (String wrong : List.of("pasword=hunter2", "health-timeout=hunter2", "password=hunter2")) {
      WITHOUT_URL
          .withPropertyValues("penstock.databases.b." + wrong)
          .run(
              context ->
                  assertThat(context)
                      .getFailure()
                      .hasStackTraceContaining("penstock.databases.b.")
                      .hasMessageNotContaining("hunter2"));
    }
  }

  @Test
  void anApplicationWhoseDatabaseIsAMockStarts() {
    Database mock =
        (Database)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Database.class},
                (proxy, method, arguments) -> method.getName().equals("hashCode") ? 1 : null);
    new ApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(
                PenstockAutoConfiguration.class,
                PenstockTransactionAutoConfiguration.class,
                TransactionAutoConfiguration.class))
        .withBean(Database.class, () -> mock)
        .run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void connectionDetailsBeatThePropertiesAndServeR2dbcToo() {
    PenstockConnectionDetails details = SERVER::url;
    R2dbcConnectionDetails otherDriver =
        () -> ConnectionFactoryOptions.parse("r2dbc:postgresql://127.0.0.1:1/none");
    for (var application :
        List.of(WITHOUT_URL, WITHOUT_URL.withPropertyValues(NOWHERE, "penstock.password=wrong"))) {
      application
          .withConfiguration(AutoConfigurations.of(R2dbcAutoConfiguration.class))
          .withBean(PenstockConnectionDetails.class, () -> details)
          .withBean(R2dbcConnectionDetails.class, () -> otherDriver)
          .run(
              context -> {
                assertThat(select(context, "1")).isEqualTo("1");
                assertThat(
                        context
                            .getBean(DatabaseClient.class)
                            .sql("select 2")
                            .mapValue(Integer.class)
                            .one()
                            .block())
                    .isEqualTo(2);
              });
    }
  }

  @Configuration(proxyBeanMethods = false)
  static class Containers {
    /** It stands for the test's own server, so no Docker is needed. */
    @Bean
    @ServiceConnection(type = PenstockConnectionDetails.class)
    PostgreSQLContainer postgres() {
      return new PostgreSQLContainer("postgres:15") {
        @Override
        public void start() {}

        @Override
        public String getHost() {
          return SERVER.host();
        }

        @Override
        public Integer getMappedPort(int port) {
          return SERVER.port();
        }
      }.withDatabaseName(SERVER.database())
          .withUsername(SERVER.user())
          .withPassword(SERVER.password());
    }
  }

  @Test
  void aServiceConnectionSuppliesTheServer() {
    WITHOUT_URL
        .withConfiguration(AutoConfigurations.of(ServiceConnectionAutoConfiguration.class))
        .withUserConfiguration(Containers.class)
        .run(context -> assertThat(select(context, "current_user")).isEqualTo(SERVER.user()));
  }

  private static <T> T answering(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> answers.get(method.getName())));
  }

  @Test
  void aComposeServiceSuppliesTheServer() throws ReflectiveOperationException {
    RunningService service =
        answering(
            RunningService.class,
            Map.of(
                "image", ImageReference.of("postgres:15"),
                "labels", Map.of(),
                "host", SERVER.host(),
                "ports", answering(ConnectionPorts.class, Map.of("get", SERVER.port())),
                "env",
                    Map.of(
                        "POSTGRES_USER",
                        SERVER.user(),
                        "POSTGRES_PASSWORD",
                        SERVER.password(),
                        "POSTGRES_DB",
                        SERVER.database())));
    Object source =
        BeanUtils.instantiateClass(
            DockerComposeConnectionSource.class.getDeclaredConstructor(
                RunningService.class, Environment.class),
            service,
            new StandardEnvironment());
    var details =
        (PenstockConnectionDetails)
            new ConnectionDetailsFactories(null)
                .getConnectionDetails(source, true)
                .get(PenstockConnectionDetails.class);

    WITHOUT_URL
        .withBean(PenstockConnectionDetails.class, () -> details)
        .run(
            context ->
                assertThat(select(context, "current_database()")).isEqualTo(SERVER.database()));
  }

  @Test
  void bootThreeIsRefusedWithTheCure() {
    assertThatThrownBy(() -> BootVersionCheck.check("3.5.16"))
        .hasMessageContainingAll("Spring Boot 4", "3.5.16", "penstock-driver");
    assertThat(new SpringApplication().getInitializers())
        .hasAtLeastOneElementOfType(BootVersionCheck.class);
  }
}
