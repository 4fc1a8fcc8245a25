package dev.penstock.example;

import dev.penstock.testkit.PostgresServer;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Starts the service on {@code DATABASE_URL} or, without it, on a throwaway PostgreSQL. */
@SpringBootApplication(proxyBeanMethods = false)
public class EchoApplication {
  public static void main(String[] args) {
    SpringApplication.run(EchoApplication.class, args);
  }

  @Bean
  Database database() {
    String url = System.getenv().getOrDefault("DATABASE_URL", "");
    return new Database(url.isBlank() ? PostgresServer.shared().url() : url.strip());
  }
}
