package dev.penstock.spring;

import dev.penstock.api.Database;
import java.util.Set;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitializationDetector;

/** Has Boot make each Database after Flyway, Liquibase and SQL init scripts have run. */
final class InitializationOrder implements DependsOnDatabaseInitializationDetector {
  @Override
  public Set<String> detect(ConfigurableListableBeanFactory beans) {
    return Set.of(beans.getBeanNamesForType(Database.class, true, false));
  }
}
