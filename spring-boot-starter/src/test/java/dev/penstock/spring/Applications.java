package dev.penstock.spring;

import dev.penstock.api.Database;
import dev.penstock.testkit.PostgresServer;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** Small applications with the starter. */
final class Applications {
  static final PostgresServer SERVER = PostgresServer.shared();

  static final ApplicationContextRunner WITHOUT_URL =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  PenstockAutoConfiguration.class,
                  PenstockHealthAutoConfiguration.class,
                  PenstockMicrometerAutoConfiguration.class,
                  PenstockR2dbcAutoConfiguration.class));

  static final ApplicationContextRunner WITH_URL =
      WITHOUT_URL.withPropertyValues("penstock.url=" + SERVER.url());

  private Applications() {}

  static ApplicationContextRunner with(Class<?>... autoConfigurations) {
    return WITH_URL.withConfiguration(AutoConfigurations.of(autoConfigurations));
  }

  static String select(ApplicationContext context, String expression, Object... arguments) {
    Database db = context.getBean(Database.class);
    return db.sql("select (" + expression + ")::text", arguments).one(String.class).join();
  }
}
