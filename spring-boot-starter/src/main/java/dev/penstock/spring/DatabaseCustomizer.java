package dev.penstock.spring;

import dev.penstock.api.Database;

/**
 * A bean that sets what properties cannot say, such as a codec or a source of passwords. Such beans
 * run in their {@code @Order}, after the properties have been applied.
 */
@FunctionalInterface
public interface DatabaseCustomizer {
  /** Changes the builder of the starter's {@link Database}. */
  void customize(Database.Builder builder);

  /**
   * Whether it is for the Database bean of this name. By default it is for all of the starter's.
   */
  default boolean appliesTo(String beanName) {
    return true;
  }
}
