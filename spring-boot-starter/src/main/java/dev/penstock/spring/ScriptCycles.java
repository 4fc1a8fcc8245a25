package dev.penstock.spring;

import dev.penstock.api.Database;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/**
 * R2DBC's init scripts may need a Database bean themselves, for their ConnectionFactory. That bean
 * then cannot wait for them. Spring runs this after Boot's own post-processor, which has an order.
 */
final class ScriptCycles implements BeanFactoryPostProcessor {
  private static final String SCRIPTS =
      "org.springframework.boot.r2dbc.init.R2dbcScriptDatabaseInitializer";

  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
    List<String> scripts = namesOf(beans, SCRIPTS);
    if (scripts.isEmpty()
        || namesOf(beans, "io.r2dbc.spi.ConnectionFactory").stream()
            .noneMatch(name -> mayNeedDatabase(beans, name))) {
      return;
    }
    for (String name : beans.getBeanNamesForType(Database.class, true, false)) {
      BeanDefinition database =
          beans.containsBeanDefinition(name) ? beans.getBeanDefinition(name) : null;
      String[] awaited = database == null ? null : database.getDependsOn();
      if (database != null && awaited != null) {
        database.setDependsOn(
            Stream.of(awaited).filter(each -> !scripts.contains(each)).toArray(String[]::new));
      }
    }
  }

  private static boolean mayNeedDatabase(ConfigurableListableBeanFactory beans, String factory) {
    if (factory.equals(PenstockR2dbcAutoConfiguration.FACTORY)) {
      return !DatabaseBeans.isFirstTheDefault(beans);
    }
    String maker =
        beans.containsBeanDefinition(factory)
            ? beans.getBeanDefinition(factory).getFactoryBeanName()
            : null;
    return maker == null || !maker.startsWith("org.springframework.boot.");
  }

  private static List<String> namesOf(ConfigurableListableBeanFactory beans, String type) {
    ClassLoader loader = beans.getBeanClassLoader();
    return ClassUtils.isPresent(type, loader)
        ? List.of(beans.getBeanNamesForType(ClassUtils.resolveClassName(type, loader), true, false))
        : List.of();
  }
}
