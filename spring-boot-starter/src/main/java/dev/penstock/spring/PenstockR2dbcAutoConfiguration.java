package dev.penstock.spring;

import dev.penstock.api.Database;
import dev.penstock.r2dbc.PenstockConnectionFactory;
import io.r2dbc.spi.ConnectionFactory;
import java.util.List;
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
  private static final String BOOT_JDBC =
      "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration";

  PenstockR2dbcAutoConfiguration() {}

  @Bean(destroyMethod = "")
  @Conditional(DisplacesNothing.class)
  @ConditionalOnSingleCandidate(Database.class)
  @ConditionalOnMissingBean(
      value = ConnectionFactory.class,
      type = "org.springframework.boot.r2dbc.autoconfigure.R2dbcConnectionDetails")
  ConnectionFactory penstockConnectionFactory(Database database) {
    return PenstockConnectionFactory.of(database);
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
      // A DataSource needs no URL if it is embedded, or comes from JNDI or a service connection.
      ClassLoader loader = context.getClassLoader();
      return ClassUtils.isPresent(BOOT_JDBC, loader) && !ClassUtils.isPresent(BOOT_R2DBC, loader)
          ? ConditionOutcome.noMatch("the application has Boot's JDBC support and not its R2DBC")
          : ConditionOutcome.match("Boot has no other database to configure");
    }
  }
}
