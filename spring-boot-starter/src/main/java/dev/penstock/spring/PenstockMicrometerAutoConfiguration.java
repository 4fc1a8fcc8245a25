package dev.penstock.spring;

import dev.penstock.api.Database;
import dev.penstock.api.StatementObserver;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.tracing.Tracer;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Gives Micrometer the driver's metrics and spans, under OpenTelemetry's database names. */
@AutoConfiguration(
    afterName = {
      "org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration",
      "org.springframework.boot.micrometer.tracing.autoconfigure.NoopTracerAutoConfiguration"
    })
public final class PenstockMicrometerAutoConfiguration {
  PenstockMicrometerAutoConfiguration() {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  @ConditionalOnBean(MeterRegistry.class)
  static class Metrics {
    @Bean
    @ConditionalOnMissingBean(name = "penstockStatementTimers")
    StatementObserver penstockStatementTimers(MeterRegistry registry) {
      return new StatementTimers(registry);
    }

    @Bean
    @ConditionalOnMissingBean(name = "penstockPoolGauges")
    MeterBinder penstockPoolGauges(ListableBeanFactory beans) {
      return registry ->
          beans
              .getBeansOfType(Database.class)
              .forEach((name, database) -> PoolGauges.register(registry, name, database));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Tracer.class)
  @ConditionalOnBean(Tracer.class)
  static class Traces {
    @Bean
    @ConditionalOnMissingBean(name = "penstockStatementSpans")
    StatementObserver penstockStatementSpans(Tracer tracer) {
      return new StatementSpans(tracer);
    }

    @Bean
    CurrentSpans penstockCurrentSpans(Tracer tracer) {
      return new CurrentSpans(tracer);
    }
  }
}
