package dev.penstock.example;

import dev.penstock.config.PenstockSessionProperty;
import dev.penstock.spring.DatabaseCustomizer;
import dev.penstock.testkit.PostgresServer;
import java.util.Map;
import jdk.incubator.sql2.AdbaSessionProperty;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;

/**
 * Starts the service on {@code penstock.url}, or else on {@code DATABASE_URL}, or else on a
 * throwaway PostgreSQL.
 */
@SpringBootApplication(proxyBeanMethods = false)
public class EchoApplication {
  private static final String URL = "penstock.url";

  public static void main(String[] args) {
    var application = new SpringApplication(EchoApplication.class);
    application.addInitializers(EchoApplication::supplyUrl);
    application.run(args);
  }

  private static void supplyUrl(ConfigurableApplicationContext context) {
    ConfigurableEnvironment environment = context.getEnvironment();
    if (!environment.containsProperty(URL)) {
      String given = System.getenv().getOrDefault("DATABASE_URL", "");
      String url = given.isBlank() ? PostgresServer.shared().url() : given;
      environment.getPropertySources().addLast(new MapPropertySource("database", Map.of(URL, url)));
    }
  }

  @Bean
  DatabaseUrl databaseUrl(Environment environment) {
    return new DatabaseUrl(environment.getRequiredProperty(URL).strip());
  }

  @Bean
  DatabaseCustomizer patience() {
    return builder ->
        builder
            .property(PenstockSessionProperty.CONNECT_TIMEOUT, DatabaseUrl.PATIENCE)
            .property(AdbaSessionProperty.NETWORK_TIMEOUT, DatabaseUrl.PATIENCE);
  }
}
