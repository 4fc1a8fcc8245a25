package jdk.incubator.sql2;

import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A driver's entry point, provided as a {@link ServiceLoader} service. */
public interface DataSourceFactory {
  /**
   * Returns the provider with this class name, such as {@code
   * "dev.penstock.PenstockDataSourceFactory"}, or null if there is none.
   *
   * @throws IllegalArgumentException if the name is null
   */
  static @Nullable DataSourceFactory newFactory(String name) {
    if (name == null) {
      throw new IllegalArgumentException("The name is null. Pass the class name of a factory.");
    }
    // A pool thread's context loader may not see the application's jars, so try our own too.
    return Stream.of(
            Thread.currentThread().getContextClassLoader(),
            DataSourceFactory.class.getClassLoader())
        .flatMap(loader -> ServiceLoader.load(DataSourceFactory.class, loader).stream())
        .filter(provider -> provider.type().getName().equals(name))
        .findFirst()
        .map(ServiceLoader.Provider::get)
        .orElse(null);
  }

  /** Returns a builder of one data source. */
  DataSource.Builder builder();
}
