package dev.penstock.spring;

import dev.penstock.api.Database;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.RuntimeBeanReference;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.Conventions;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Declares a Database for {@code penstock.url}, and beans for each of {@code penstock.databases}.
 */
final class DatabaseBeans implements ImportBeanDefinitionRegistrar {
  static final String FIRST = "penstockDatabase";
  static final String FACTORY = "penstockDatabases";

  private final Environment environment;
  private final ConfigurableListableBeanFactory beans;

  DatabaseBeans(Environment environment, BeanFactory beans) {
    this.environment = environment;
    this.beans = (ConfigurableListableBeanFactory) beans;
  }

  static String beanName(String database, String kind) {
    return Conventions.attributeNameToPropertyName(database.isEmpty() ? "penstock" : database)
        + kind;
  }

  /** Whether the starter has declared this bean. */
  static boolean isOwn(ConfigurableListableBeanFactory beans, String name) {
    return beans.containsBeanDefinition(name)
        && FACTORY.equals(beans.getBeanDefinition(name).getFactoryBeanName());
  }

  /** Whether the database of {@code penstock.url} is the one that needs no qualifier. */
  static boolean isFirstTheDefault(ConfigurableListableBeanFactory beans) {
    return isOwn(beans, FIRST) && candidates(beans).equals(List.of(FIRST));
  }

  /** The Database beans that an injection point without a qualifier could get. */
  static List<String> candidates(ConfigurableListableBeanFactory beans) {
    return Stream.of(beans.getBeanNamesForType(Database.class, true, false))
        .filter(
            name ->
                !beans.containsBeanDefinition(name)
                    || !(beans.getBeanDefinition(name) instanceof AbstractBeanDefinition definition)
                    || (definition.isAutowireCandidate() && definition.isDefaultCandidate()))
        .toList();
  }

  @Override
  public void registerBeanDefinitions(
      AnnotationMetadata importer, BeanDefinitionRegistry registry) {
    // Asking for the URL's value would quote it if a placeholder in it could not be resolved.
    boolean hasFirst =
        environment.containsProperty("penstock.url")
            || beans.getBeanNamesForType(PenstockConnectionDetails.class, true, false).length > 0;
    if (hasFirst && !registry.containsBeanDefinition(FIRST)) {
      RootBeanDefinition first = database("");
      first.setFallback(!candidates(beans).isEmpty());
      registry.registerBeanDefinition(FIRST, first);
    }
    boolean needsQualifier = !candidates(beans).isEmpty();
    for (String name : PropertyNames.databases(environment)) {
      String bean = beanName(name, "Database");
      RootBeanDefinition database = database(name);
      database.setDefaultCandidate(!needsQualifier);
      database.setFallback(needsQualifier);
      registry.registerBeanDefinition(bean, database);
      declare(
          registry,
          beanName(name, "TransactionManager"),
          new RootBeanDefinition(PenstockTransactionManager.class),
          bean);
      if (Callers.HAS_REACTOR) {
        RootBeanDefinition client = new RootBeanDefinition(ReactiveDatabase.class);
        client.setFactoryMethodName("of");
        declare(registry, beanName(name, "ReactiveDatabase"), client, bean);
      }
    }
  }

  private static RootBeanDefinition database(String name) {
    RootBeanDefinition definition = new RootBeanDefinition();
    definition.setTargetType(Database.class);
    definition.setFactoryBeanName(FACTORY);
    definition.setUniqueFactoryMethodName("get");
    definition.getConstructorArgumentValues().addIndexedArgumentValue(0, name);
    definition.setDestroyMethodName(""); // or Spring would close it with no bound
    return definition;
  }

  /** A bean that is made of a named database, and found only by its own name. */
  private static void declare(
      BeanDefinitionRegistry registry,
      String name,
      RootBeanDefinition definition,
      String database) {
    definition
        .getConstructorArgumentValues()
        .addIndexedArgumentValue(0, new RuntimeBeanReference(database));
    definition.setDefaultCandidate(false);
    definition.setFallback(true);
    if (!registry.containsBeanDefinition(name)) {
      registry.registerBeanDefinition(name, definition);
    }
  }
}
