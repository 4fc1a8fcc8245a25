package dev.penstock.spring;

import dev.penstock.api.Database;
import java.util.Objects;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.CompositeHealthContributor;
import org.springframework.boot.health.contributor.HealthContributor;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Reports the {@link Database} as the health component {@code penstock}, and several as {@code
 * penstockDatabases}.
 */
@AutoConfiguration(
    after = {PenstockAutoConfiguration.class, PenstockR2dbcAutoConfiguration.class},
    beforeName =
        "org.springframework.boot.r2dbc.autoconfigure.health.ConnectionFactoryHealthContributorAutoConfiguration")
@ConditionalOnClass(HealthIndicator.class)
@ConditionalOnBean(PenstockProperties.class)
public final class PenstockHealthAutoConfiguration {
  PenstockHealthAutoConfiguration() {}

  @Bean
  @ConditionalOnEnabledHealthIndicator("penstock")
  @ConditionalOnSingleCandidate(Database.class)
  @ConditionalOnMissingBean(name = {"penstockHealthIndicator", "penstockHealthContributor"})
  HealthIndicator penstockHealthIndicator(Database database, PenstockProperties properties) {
    return new DatabaseHealth(database, properties.healthTimeout());
  }

  @Bean
  @ConditionalOnEnabledHealthIndicator("penstock")
  @Conditional(SeveralDatabases.class)
  @ConditionalOnMissingBean(name = "penstockDatabasesHealthContributor")
  HealthContributor penstockDatabasesHealthContributor(
      ListableBeanFactory beans, PenstockProperties properties) {
    return CompositeHealthContributor.fromMap(
        beans.getBeansOfType(Database.class),
        database -> new DatabaseHealth(database, properties.healthTimeout()));
  }

  static final class SeveralDatabases implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata bean) {
      return Objects.requireNonNull(context.getBeanFactory())
              .getBeanNamesForType(Database.class, true, false)
              .length
          > 1;
    }
  }

  /** Takes the place of Boot's check of the same pool, which would wait on a silent server. */
  @Bean
  @ConditionalOnEnabledHealthIndicator("r2dbc")
  @ConditionalOnBean(name = PenstockR2dbcAutoConfiguration.FACTORY)
  @ConditionalOnMissingBean(name = {"r2dbcHealthIndicator", "r2dbcHealthContributor"})
  HealthIndicator r2dbcHealthIndicator(Database database, PenstockProperties properties) {
    return new DatabaseHealth(database, properties.healthTimeout());
  }
}
