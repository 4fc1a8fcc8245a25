package dev.penstock.spring;

import dev.penstock.api.Database;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.boot.transaction.autoconfigure.TransactionManagerCustomizationAutoConfiguration;
import org.springframework.boot.transaction.autoconfigure.TransactionManagerCustomizers;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.transaction.TransactionManager;
import reactor.core.publisher.Mono;

/**
 * Gives the {@link Database} a transaction manager, and translates its failures in repositories. It
 * runs after Boot's managers, which would otherwise give way to it.
 */
@AutoConfiguration(
    after = {
      PenstockAutoConfiguration.class,
      PenstockR2dbcAutoConfiguration.class,
      TransactionManagerCustomizationAutoConfiguration.class
    },
    afterName = {
      "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration",
      "org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration",
      "org.springframework.boot.data.jdbc.autoconfigure.DataJdbcRepositoriesAutoConfiguration",
      "org.springframework.boot.data.neo4j.autoconfigure.DataNeo4jAutoConfiguration",
      "org.springframework.boot.r2dbc.autoconfigure.R2dbcTransactionManagerAutoConfiguration",
      "org.springframework.boot.transaction.jta.autoconfigure.JtaAutoConfiguration"
    },
    before = TransactionAutoConfiguration.class)
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
public final class PenstockTransactionAutoConfiguration {
  PenstockTransactionAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  static PenstockExceptionTranslator penstockExceptionTranslator() {
    return new PenstockExceptionTranslator();
  }

  @Bean
  @ConditionalOnBooleanProperty(
      name = "spring.persistence.exceptiontranslation.enabled",
      matchIfMissing = true)
  static RepositoryFutures penstockRepositoryFutures(Environment environment) {
    return new RepositoryFutures(
        environment.getProperty("spring.aop.proxy-target-class", Boolean.class, true));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Mono.class)
  @ConditionalOnSingleCandidate(Database.class)
  static class WithReactor {
    @Bean
    @Lazy // so that an application whose Database is a mock still starts
    @ConditionalOnMissingBean
    ReactiveDatabase penstockReactiveDatabase(Database database) {
      return ReactiveDatabase.of(database);
    }

    @Bean
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnMissingBean(TransactionManager.class)
    PenstockReactiveTransactionManager penstockReactiveTransactionManager(
        Database database, ObjectProvider<TransactionManagerCustomizers> customizers) {
      var manager = new PenstockReactiveTransactionManager(database);
      customizers.ifAvailable(all -> all.customize(manager));
      return manager;
    }
  }

  /** As a fallback, it is the default only where the application has no other. */
  @Bean
  @Fallback
  @ConditionalOnSingleCandidate(Database.class)
  @ConditionalOnMissingBean
  PenstockTransactionManager penstockTransactionManager(
      Database database, ObjectProvider<TransactionManagerCustomizers> customizers) {
    var manager = new PenstockTransactionManager(database);
    customizers.ifAvailable(all -> all.customize(manager));
    return manager;
  }
}
