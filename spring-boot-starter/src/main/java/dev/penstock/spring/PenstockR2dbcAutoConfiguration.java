package dev.penstock.spring;

import dev.penstock.api.Database;
import dev.penstock.r2dbc.PenstockConnectionFactory;
import io.r2dbc.spi.ConnectionFactory;
import java.util.List;
import java.util.Objects;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/** Offers the {@link Database}'s pool as the {@link ConnectionFactory} that Boot builds on. */
@AutoConfiguration(
    after = PenstockAutoConfiguration.class,
    beforeName = PenstockR2dbcAutoConfiguration.BOOT_R2DBC)
@ConditionalOnClass(PenstockConnectionFactory.class)
public final class PenstockR2dbcAutoConfiguration {
  static final String BOOT_R2DBC =
      "org.springframework.boot.r2dbc.autoconfigure.R2dbcAutoConfiguration";
  static final String FACTORY = "penstockConnectionFactory";
  private static final String DETAILS =
      "org.springframework.boot.r2dbc.autoconfigure.R2dbcConnectionDetails";
  private static final String BOOT_JDBC =
      "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration";

  PenstockR2dbcAutoConfiguration() {}

  /** It passes the Database bean by, which waits for the init scripts that run on this factory. */
  @Bean(name = FACTORY, destroyMethod = "")
  @Conditional(DisplacesNothing.class)
  @ConditionalOnSingleCandidate(Database.class)
  @ConditionalOnMissingBean
  ConnectionFactory penstockConnectionFactory(
      Databases databases,
      ObjectProvider<Database> database,
      ConfigurableListableBeanFactory beans) {
    return PenstockConnectionFactory.of(
        DatabaseBeans.isFirstTheDefault(beans) ? databases.get("") : database.getObject());
  }

  /** Beside a ConnectionFactory, Boot makes neither its own nor a JDBC DataSource. */
  static final class DisplacesNothing extends SpringBootCondition {
    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata bean) {
      for (String url : List.of("spring.r2dbc.url", "spring.datasource.url")) {
        if (context.getEnvironment().containsProperty(url)) {
          return ConditionOutcome.noMatch(url + " is set");
        }
      }
      ClassLoader loader = context.getClassLoader();
      // A container gives both kinds of details, and those for R2DBC name another driver.
      if (ClassUtils.isPresent(DETAILS, loader)
          && hasBean(context, ClassUtils.resolveClassName(DETAILS, loader))
          && !hasBean(context, PenstockConnectionDetails.class)) {
        return ConditionOutcome.noMatch("there are connection details for R2DBC alone");
      }
      // A DataSource needs no URL if it is embedded, or comes from JNDI or a service connection.
      return ClassUtils.isPresent(BOOT_JDBC, loader) && !ClassUtils.isPresent(BOOT_R2DBC, loader)
          ? ConditionOutcome.noMatch("the application has Boot's JDBC support and not its R2DBC")
          : ConditionOutcome.match("Boot has no other database to configure");
    }

    private static boolean hasBean(ConditionContext context, Class<?> type) {
      return Objects.requireNonNull(context.getBeanFactory())
              .getBeanNamesForType(type, true, false)
              .length
          > 0;
    }
  }
}
