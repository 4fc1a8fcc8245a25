package dev.penstock.spring;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.StatementObserver;
import java.util.List;
import jdk.incubator.sql2.DataSource;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/** Makes a {@link Database} from {@code penstock.url}, and offers its ADBA {@link DataSource}. */
@AutoConfiguration
@EnableConfigurationProperties(PenstockProperties.class)
public final class PenstockAutoConfiguration {
  private static final String SPRING_TX = "org.springframework.transaction.TransactionManager";

  PenstockAutoConfiguration() {}

  /** Runs before any bean is made, so that a typo is reported and not the bean that it cost. */
  @Bean
  static BeanFactoryPostProcessor penstockPropertyNames(Environment environment) {
    return beans -> PropertyNames.check(environment);
  }

  @Bean(destroyMethod = "")
  @ConditionalOnSingleCandidate(Database.class)
  @ConditionalOnMissingBean
  DataSource penstockDataSource(Database database) {
    return database.dataSource();
  }

  @Configuration(proxyBeanMethods = false)
  @Conditional(UrlIsGiven.class)
  @ConditionalOnMissingBean(Database.class)
  static class FromProperties {
    @Bean
    ManagedDatabase penstockManagedDatabase(
        PenstockProperties properties,
        List<StatementObserver> observers,
        List<DatabaseCustomizer> customizers,
        ApplicationContext context) {
      Database.Builder builder = Penstock.builder();
      properties.applyTo(builder);
      ApplicationJson.find(context).ifPresent(builder::json);
      if (!observers.isEmpty()) {
        builder.observer(new Observers(observers));
      }
      customizers.forEach(customizer -> customizer.customize(builder));
      try {
        return new ManagedDatabase(builder.build(), properties.shutdownTimeout());
      } catch (IllegalArgumentException e) {
        throw new SettingsException(
            "Penstock cannot use penstock.url with its options and settings. " + e.getMessage(), e);
      }
    }

    @Bean(destroyMethod = "")
    Database penstockDatabase(ManagedDatabase managed) {
      if (ClassUtils.isPresent(SPRING_TX, PenstockAutoConfiguration.class.getClassLoader())) {
        SpringTransactions.guard(managed.database());
      }
      return managed.database();
    }
  }

  /** ConditionalOnProperty would quote the URL if a placeholder in it could not be resolved. */
  static final class UrlIsGiven extends SpringBootCondition {
    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata bean) {
      return context.getEnvironment().containsProperty("penstock.url")
          ? ConditionOutcome.match("penstock.url is set")
          : ConditionOutcome.noMatch("penstock.url is not set");
    }
  }
}
