package dev.penstock.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Stops the start on Boot 3, where the meters, spans and health would be missing without a word.
 */
final class BootVersionCheck
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  @Override
  public void initialize(ConfigurableApplicationContext context) {
    check(SpringBootVersion.getVersion());
  }

  static void check(@Nullable String version) {
    if (version != null && version.matches("[123]\\..*")) {
      throw new IllegalStateException(
          ("Penstock's starter needs Spring Boot 4, and this is %s. Upgrade Boot, or depend on"
                  + " penstock-driver instead and declare Penstock.connect(url) as a bean.")
              .formatted(version));
    }
  }
}
