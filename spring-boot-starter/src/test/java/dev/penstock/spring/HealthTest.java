package dev.penstock.spring;

import static dev.penstock.spring.Applications.SERVER;
import static dev.penstock.spring.Applications.WITH_URL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.Relay;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.autoconfigure.registry.HealthContributorRegistryAutoConfiguration;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.health.registry.HealthContributorRegistry;
import org.springframework.boot.r2dbc.autoconfigure.health.ConnectionFactoryHealthContributorAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

@Timeout(60)
class HealthTest {
  private final ApplicationContextRunner application =
      WITH_URL
          .withConfiguration(
              AutoConfigurations.of(HealthContributorRegistryAutoConfiguration.class))
          .withPropertyValues("penstock.health-timeout=30s");

  @Test
  void isUpWithTheServersVersion() {
    application.run(
        context -> {
          Health health = health(context);
          assertThat(health.getStatus()).isEqualTo(Status.UP);
          assertThat(health.getDetails().get("version")).asString().matches("\\d+.*");
        });
  }

  @Test
  void isDownWithTheReasonAndNoPassword() {
    application
        .withPropertyValues("penstock.password=hunter2")
        .run(
            context -> {
              Health health = health(context);
              assertThat(health.getStatus()).isEqualTo(Status.DOWN);
              assertThat(health.toString()).contains("28P01").doesNotContain("hunter2");
            });
  }

  @Test
  void isDownWhenTheServerIsSilent() {
    try (Relay relay = Relay.to(SERVER.host(), SERVER.port(), Duration.ZERO)) {
      relay.silence(true);
      application
          .withPropertyValues(
              "penstock.url=" + SERVER.url(relay.port()),
              "penstock.options.connect_timeout=0",
              "penstock.health-timeout=50ms",
              "penstock.shutdown-timeout=50ms")
          .run(context -> assertThat(health(context).getStatus()).isEqualTo(Status.DOWN));
    }
  }

  @Test
  void takesThePlaceOfBootsUnboundedCheckOfR2dbc() {
    application
        .withConfiguration(
            AutoConfigurations.of(ConnectionFactoryHealthContributorAutoConfiguration.class))
        .run(
            context -> {
              assertThat(context).doesNotHaveBean("r2dbcHealthContributor");
              assertThat(context.getBean(HealthContributorRegistry.class).getContributor("r2dbc"))
                  .isInstanceOf(DatabaseHealth.class);
            });
  }

  @Test
  void canBeTurnedOff() {
    application
        .withPropertyValues("management.health.penstock.enabled=false")
        .run(context -> assertThat(context).doesNotHaveBean("penstockHealthIndicator"));
  }

  private static Health health(ApplicationContext context) {
    var registry = context.getBean(HealthContributorRegistry.class);
    return ((HealthIndicator) registry.getContributor("penstock")).health();
  }
}
