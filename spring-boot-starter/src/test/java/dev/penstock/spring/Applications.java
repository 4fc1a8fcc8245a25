package dev.penstock.spring;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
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
                  PenstockR2dbcAutoConfiguration.class,
                  PenstockTransactionAutoConfiguration.class));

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

  /** Returns its name. */
  static String createDatabase(String name) {
    try (Database db = Penstock.connect(SERVER.url())) {
      db.sql("create database " + name).count().join();
    }
    return name;
  }

  /** The guide's properties for Flyway, with this server in place of the guide's. */
  static String flywayRecipe(String database, String user, String password) throws IOException {
    return Stream.of(Files.readString(Path.of("../docs/spring.md")).split("```(properties)?"))
        .filter(block -> block.contains("spring.flyway.url="))
        .findFirst()
        .orElseThrow()
        .replace("localhost:5432/shop", SERVER.host() + ":" + SERVER.port() + "/" + database)
        .replace("=app", "=" + user)
        .replace("=secret", "=" + password);
  }
}
