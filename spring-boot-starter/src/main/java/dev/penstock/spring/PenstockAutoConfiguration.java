package dev.penstock.spring;

import dev.penstock.api.Database;
import dev.penstock.api.StatementObserver;
import java.util.List;
import jdk.incubator.sql2.DataSource;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/**
 * Makes a {@link Database} from {@code penstock.url} and one for each of {@code
 * penstock.databases}, and offers the default one's ADBA {@link DataSource}.
 */
@AutoConfiguration
@EnableConfigurationProperties(PenstockProperties.class)
public final class PenstockAutoConfiguration {
  PenstockAutoConfiguration() {}

  /** Runs before any bean is made, so that a typo is reported and not the bean that it cost. */
  @Bean
  static BeanFactoryPostProcessor penstockPropertyNames(Environment environment) {
    return beans -> PropertyNames.check(environment);
  }

  @Bean
  static ScriptCycles penstockScriptCycles() {
    return new ScriptCycles();
  }

  @Bean(destroyMethod = "")
  @ConditionalOnSingleCandidate(Database.class)
  @ConditionalOnMissingBean
  DataSource penstockDataSource(Database database) {
    return database.dataSource();
  }

  @Bean
  SmartInitializingSingleton penstockUrlCheck(
      ConfigurableListableBeanFactory beans, Environment environment) {
    return () -> {
      List<String> own =
          DatabaseBeans.candidates(beans).stream()
              .filter(name -> !DatabaseBeans.isOwn(beans, name))
              .toList();
      if (!own.isEmpty() && environment.containsProperty("penstock.url")) {
        LogFactory.getLog(PenstockAutoConfiguration.class)
            .warn(
                ("penstock.url is set, but a Database that is injected without a qualifier is the"
                        + " application's own: %s. If that is a second database, declare it with"
                        + " @Bean(defaultCandidate = false) or under penstock.databases. If not,"
                        + " remove penstock.url.")
                    .formatted(String.join(", ", own)));
      }
    };
  }

  /** A nested class is read first, so the conditions above see its beans. */
  @Configuration(proxyBeanMethods = false)
  @Import(DatabaseBeans.class)
  static class FromProperties {
    @Bean(DatabaseBeans.FACTORY)
    Databases penstockDatabases(
        PenstockProperties properties,
        List<StatementObserver> observers,
        List<DatabaseCustomizer> customizers,
        ApplicationContext context) {
      return new Databases(properties, observers, customizers, context);
    }
  }
}
