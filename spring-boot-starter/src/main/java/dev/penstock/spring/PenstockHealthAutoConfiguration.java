package dev.penstock.spring;

import dev.penstock.api.Database;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/** Reports the {@link Database} as the health component {@code penstock}. */
@AutoConfiguration(
    after = {PenstockAutoConfiguration.class, PenstockR2dbcAutoConfiguration.class},
    beforeName =
        "org.springframework.boot.r2dbc.autoconfigure.health.ConnectionFactoryHealthContributorAutoConfiguration")
@ConditionalOnClass(HealthIndicator.class)
@ConditionalOnBean(PenstockProperties.class)
@ConditionalOnSingleCandidate(Database.class)
public final class PenstockHealthAutoConfiguration {
  PenstockHealthAutoConfiguration() {}

  @Bean
  @ConditionalOnEnabledHealthIndicator("penstock")
  @ConditionalOnMissingBean(name = {"penstockHealthIndicator", "penstockHealthContributor"})
  HealthIndicator penstockHealthIndicator(Database database, PenstockProperties properties) {
    return new DatabaseHealth(database, properties.healthTimeout());
  }

  /** Takes the place of Boot's check of the same pool, which would wait on a silent server. */
  @Bean
  @ConditionalOnEnabledHealthIndicator("r2dbc")
  @ConditionalOnBean(name = "penstockConnectionFactory")
  @ConditionalOnMissingBean(name = {"r2dbcHealthIndicator", "r2dbcHealthContributor"})
  HealthIndicator r2dbcHealthIndicator(Database database, PenstockProperties properties) {
    return new DatabaseHealth(database, properties.healthTimeout());
  }
}
